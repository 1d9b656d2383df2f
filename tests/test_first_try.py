"""Tables as people have them give an answer with no settings, or one message that says all."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from support import cleaned, eigenflow, factor_table, summary, survey

from eigenflow import EigenflowError, analyze


def with_gaps(share, rows=200):
    table = pd.DataFrame(factor_table(0, rows, 6, 2)).add_prefix("x")
    return table.mask(np.random.default_rng(1).random(table.shape) < share)


def test_a_few_gaps_are_filled_as_iterative_would_and_said_early():
    table = with_gaps(0.05)
    rare = table.assign(rare=np.where(np.arange(200) % 3, np.nan, np.arange(200) % 7))
    rare.loc[200] = [np.nan] * 7
    analysis = analyze(rare)
    expected = analyze(table, missing="iterative").eigenvalues
    pd.testing.assert_frame_equal(analysis.eigenvalues, expected)
    assert analysis.columns.role["rare"] == "mostly empty"
    assert re.search(
        "dropped 1 row with no value and filled.*rare", " ".join(analysis.findings[:4])
    )
    assert len(analysis.project(table[:5])) == 5


def test_many_gaps_stop():
    with pytest.raises(EigenflowError, match="(?s)too many to fill.*missing: iterative"):
        cleaned(with_gaps(0.3))


@pytest.mark.parametrize(
    "draw", [lambda r: r.integers(2, size=200), lambda r: r.geometric(0.3, 200) - 1]
)
def test_blanks_that_may_be_zeros_stop(draw):
    counts = draw(np.random.default_rng(0))
    with pytest.raises(EigenflowError, match="(?s)In n, a blank may mean 0.*missing: zero"):
        cleaned(with_gaps(0).assign(n=np.where(counts, counts, np.nan)))


def test_gaps_in_answers_on_a_scale_are_filled():
    answers = np.random.default_rng(0).choice(
        [1, 2, 3, 4, np.nan], 200, p=[0.5, 0.2, 0.1, 0.1, 0.1]
    )
    assert cleaned(with_gaps(0).assign(q=answers)).account.filled_cells == np.isnan(answers).sum()


def test_one_run_lists_all_that_is_wrong(tmp_path):
    table = survey().round(2).astype(object)
    table.loc[[3, 9, 20], "a"], table.loc[5, "c"], table.loc[7, "d"] = ["ND", "<2", "ND"], "x", -999
    table.loc[8, "e"] = np.inf
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(EigenflowError, match="(?s)'ND', '<2'.*'x'.*'inf'.*-999"):
        cleaned(tmp_path / "t.csv")


def test_the_advice_for_gap_codes_spares_other_columns_and_labels():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 6, (100, 6))).add_prefix("q")
    table.iloc[:4] = 88
    table = table.assign(age=np.arange(100) * 7 % 81 + 18, wage=88 + np.arange(100) * 3 % 40)
    with pytest.raises(EigenflowError) as error:
        cleaned(table, target="wage")
    advice = yaml.safe_load(re.search("`(recode: .*?)`", str(error.value))[1])
    found = cleaned(table, target="wage", **advice)
    assert set(found.account.gaps) == {f"q{n}" for n in range(6)}
    assert found.labels["wage"] == table.wage.tolist()


@pytest.mark.slow
def test_mappings_have_options(tmp_path):
    survey().assign(q=["Yes", "No", "88", "No"] * 20).to_csv(tmp_path / "t.csv", index=False)
    options = [
        "--recode",
        "Yes=1,No=0",
        "--recode",
        '{"q": {88: 0}}',
        "--derive",
        "r=round(a / b, 2)",
    ]
    eigenflow(tmp_path, "run", "t.csv", "--out", ".", *options)
    assert summary(tmp_path, "t")["columns"] == 7
    assert pd.read_csv(tmp_path / "results/t/columns.csv", index_col=0)["mean"]["q"] == 0.25


@pytest.mark.parametrize("read", [{}, {"encoding": "utf-8"}])
def test_a_byte_that_cannot_be_decoded_has_a_line_and_a_remedy(tmp_path, read):
    (tmp_path / "t.csv").write_bytes(b"k,a,b\nx,1,2\ny\x81,4,3\nz,2,7\n")
    with pytest.raises(EigenflowError, match="Line 3 has the byte 0x81") as error:
        cleaned(tmp_path / "t.csv", read=read)
    advice = yaml.safe_load(re.search("`(read: .*?)`", str(error.value))[1])
    assert cleaned(tmp_path / "t.csv", **advice).table.rows == 3


def test_named_booleans_and_an_excluded_repeat_work_for_new_rows(tmp_path):
    table = survey().assign(ill=[True, False, False, False] * 20)
    pd.concat([table, table[["e"]]], axis=1).to_csv(path := tmp_path / "t.csv", index=False)
    analysis = analyze(path, columns=["a", "b", "ill"], exclude="e")
    assert analysis.columns.loc["ill", "mean"] == 0.25
    np.testing.assert_allclose(analysis.project(path).PC1, analysis.scores.PC1)


@pytest.mark.parametrize("channels", [["", "", ""], ["400", "410", "420"]])
def test_named_rows_above_channels_keep_their_names(tmp_path, channels):
    rows = [f"{name},{n}.5,{n * n}.25,7.{n}" for n, name in enumerate(["gain", "heat", *channels])]
    (tmp_path / "t.csv").write_text("\n".join(["run,A,B,C", *rows]))
    found = cleaned(tmp_path / "t.csv", transpose=True, labels=["gain", "heat"])
    assert found.labels["gain"] == [0.5, 0.25, 7] and found.numbers.shape == (3, 3)


def test_a_panels_numbers_and_ids_are_pointed_out():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10, size=(120, 5))).add_prefix("q")
    table = table.assign(Judge=np.arange(120) // 6 + 1, Sitzung=np.arange(120) % 2 + 1)
    table = table.assign(childid=rng.integers(900, size=120), lipid=rng.integers(900, size=120))
    assert cleaned(table).account.code_like == ["Judge", "Sitzung", "childid"]
