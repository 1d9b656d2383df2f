"""What is not data stops the run, and honest tables that resemble it pass."""

import numpy as np
import pandas as pd
import pytest
from support import cleaned, survey

from eigenflow import EigenflowError

RNG = np.random.default_rng(0)
ANSWERS = RNG.integers(1, 7, 80)
READINGS = RNG.uniform(600, 2000, 80).round(1)


def with_values(column, *values):
    return survey().assign(z=np.append(values, column[len(values) :]))


@pytest.mark.parametrize(
    "column, codes",
    [
        (READINGS / 50, [-999]),
        (READINGS - 1300, [-9999, -9999]),
        (READINGS, [-200] * 5),
        (ANSWERS, [99] * 4),
        (ANSWERS, [98, 99, 99]),
        (ANSWERS % 4 + 1, [9] * 4),
        (RNG.integers(18, 90, 80), [-1] * 3),
        (READINGS / 50, [999.9] * 2),
    ],
)
def test_a_gap_code_stops_until_it_is_recoded_or_accepted(column, codes):
    table = with_values(column, *codes)
    with pytest.raises(EigenflowError, match=rf"in z: .*recode: \{{.*{codes[0]}: null.*gap_codes"):
        cleaned(table)
    assert cleaned(table, accept="gap_codes").numbers[0, -1] == codes[0]
    recoded = cleaned(table, recode=dict.fromkeys(codes), missing="drop_rows")
    assert recoded.account.gaps == {"z": len(codes)}


@pytest.mark.parametrize(
    "column, values",
    [
        (READINGS, [0] * 30),
        (READINGS / 21, [99] * 20),
        (ANSWERS, [255] * 20),
        (READINGS, [999] * 9),
        (ANSWERS - 1, [-1] * 10),
        (np.resize([5, 6, 7, 8, 9], 80), []),
        (np.resize([0, 0, 0, 0, 1, 2], 80), [9, 9, 9]),
        (np.resize([-1, 1], 80), []),
        (READINGS / 400 - 3, [-7.0, -7.0]),
    ],
)
def test_honest_extremes_pass(column, values):
    assert cleaned(with_values(column, *values)).columns[-1] == "z"


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("statistics", [["mean"], ["std"], ["mean", "std"], ["sum"]])
def test_closing_statistics_stop_the_run(statistics, named):
    table = survey(20).drop(columns="group").set_index("id")
    closing = table.agg(statistics).round(2)
    closing.index = [{"std": "SD"}.get(s, s.title()) if named else f"r{s[1]}" for s in statistics]
    whole = pd.concat([table, closing]).rename_axis("id")
    with pytest.raises(EigenflowError, match="closing row.*where.*accept: summary_rows"):
        cleaned(whole)
    assert len(cleaned(whole, accept="summary_rows").numbers) == len(whole)


def test_south_dakota_and_an_average_rating_are_samples():
    table = survey(20).assign(group=np.resize(["good", "average"], 20))
    table.loc[18:, "id"] = ["SD", "Max"]
    assert len(cleaned(table).numbers) == 20


@pytest.mark.parametrize("form", ["corr", "cov", "triangle"])
def test_a_correlation_matrix_stops_the_run(form):
    numbers = survey()[list("abcde")]
    matrix = numbers.cov() if form == "cov" else numbers.corr().round(2)
    matrix = matrix.where(np.tri(5, dtype=bool)) if form == "triangle" else matrix
    with pytest.raises(EigenflowError, match="correlation matrix.*accept: correlation_matrix"):
        cleaned(matrix)
    assert len(cleaned(matrix, accept="correlation_matrix", missing="mean").numbers) == 5
    assert len(cleaned(numbers[:5]).numbers) == 5


def test_metadata_that_matches_nothing_can_be_accepted():
    sheet = pd.DataFrame({"id": ["a.bam", "b.bam"], "site": ["x", "y"]})
    with pytest.raises(EigenflowError, match="'s000'.*'a.bam'.*accept: unmatched_metadata"):
        cleaned(survey(), metadata=sheet)
    found = cleaned(survey(), metadata=sheet, accept="unmatched_metadata")
    assert found.account.rows_without_metadata == 80


@pytest.mark.parametrize(
    "name, values, is_analysed",
    [
        ("Idx", np.arange(80), False),
        ("anything", np.arange(1, 81), False),
        ("year", np.arange(1940, 2020), True),
        ("rank", RNG.permutation(80) + 1, True),
        ("caseid", np.cumsum(ANSWERS) + 1000, False),
        ("Sample No.", np.cumsum(ANSWERS), False),
        ("lipid", RNG.permutation(80) * 3 + 100, True),
    ],
)
def test_columns_that_number_the_rows(name, values, is_analysed):
    table = survey().drop(columns="id").assign(**{name: values})
    assert (name in cleaned(table).columns) == is_analysed
    assert name in cleaned(table, columns=["a", name]).columns


def test_a_counter_may_start_again_in_each_file(tmp_path):
    for number in (1, 2):
        table = survey(20, number).drop(columns="id").assign(n=range(1, 21))
        table.to_csv(tmp_path / f"{number}.csv", index=False)
    assert cleaned(tmp_path / "*.csv").columns == list("abcde")


@pytest.mark.parametrize("quoting, columns", [(2, list("abcde")), (1, [*"abcde", "dose"])])
def test_quoted_whole_numbers_beside_unquoted_ones_are_a_factor(tmp_path, quoting, columns):
    survey().assign(dose=ANSWERS.astype(str)).to_csv(
        tmp_path / "t.csv", index=False, quoting=quoting
    )
    assert cleaned(tmp_path / "t.csv").columns == columns


def test_a_middling_last_row_of_columns_that_move_together_is_no_mean():
    inches = np.append(RNG.normal(66, 4, 60).round(2), 0)
    inches[-1] = round(inches[:-1].mean() + 0.05, 2)
    table = pd.DataFrame({"inches": inches, "feet": inches / 12, "cm": inches * 2.54}).round(3)
    assert cleaned(table).table.rows == 61
    table.iloc[-1] = table[:-1].mean().round(2)
    with pytest.raises(EigenflowError, match="looks like the mean"):
        cleaned(table)


def test_one_gap_code_among_very_many_rows_is_found():
    table = np.random.default_rng(0).normal(20, 2, (400_000, 30)).astype(np.float32)
    table[123_456, 7] = -999
    with pytest.raises(EigenflowError, match="-999 looks like a code for a missing value in V8"):
        cleaned(table)
