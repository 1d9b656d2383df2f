"""Rows that are not data, samples in columns, and independence of order and block size."""

import csv
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cleaned, eigenflow, result, survey
from xopen import xopen

from eigenflow import EigenflowError, analyze
from eigenflow.base.patterns import expanded
from eigenflow.reading.formats import streams

# A column is one kind of cell, with some of another.
KINDS = {
    "whole": lambda rng: str(rng.integers(20, 900)),
    "point": lambda rng: f"{rng.uniform(0, 50):.2f}",
    "comma": lambda rng: f"{rng.uniform(0, 50):.2f}".replace(".", ","),
    "three after a point": lambda rng: f"{rng.uniform(1, 9):.3f}",
    "three after a comma": lambda rng: f"{rng.uniform(1, 9):.3f}".replace(".", ","),
    "padded": lambda rng: f"{rng.integers(99):04}",
    "flagged": lambda rng: f"{rng.integers(900)} b",
    "word": lambda rng: rng.choice(["north", "south", "EU"]),
    "lines": lambda rng: '"one\n""two"""',
    "gap": lambda rng: rng.choice(["", "NA"]),
}
mixtures = st.tuples(*[st.sampled_from(list(KINDS))] * 2, st.sampled_from([0, 0, 2, 21, 39]))


def outcome(path):
    try:
        found = cleaned(path, missing="mean", accept="gap_codes")
    except EigenflowError as error:
        return "decimal" if "decimal" in str(error) else "refused"
    order = np.argsort(found.labels["name"])
    labels = {name: [cells[i] for i in order] for name, cells in found.labels.items()}
    return found.columns, found.numbers[order].round(6).tolist(), labels


@settings(max_examples=30)
@given(st.lists(mixtures, min_size=1, max_size=3), st.sampled_from("\t;"), st.integers(0, 99))
def test_row_order_and_block_size_change_nothing(tmp_path_factory, columns, separator, seed):
    rng = np.random.default_rng(seed)
    # Only a compressed file's blocks are cut in the middle of a line.
    path = tmp_path_factory.mktemp("order") / ("t.csv.gz" if seed % 2 else "t.csv")
    header = ["name", "count", *(f"c{j}" for j in range(len(columns)))]
    rows = [
        [f"s{i:03}", str(rng.integers(9))]
        + [KINDS[rare if i >= 60 - count else usual](rng) for usual, rare, count in columns]
        for i in range(60)
    ]
    outcomes = []
    for order, size in [
        (rows, 10**6),
        (rows, 300),
        (rows[::-1], 300),
        (rng.permutation(rows), 500),
    ]:
        with xopen(path, "w", threads=0) as file:
            file.write("\n".join(separator.join(row) for row in [header, *order]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streams, "FIRST_BYTES", size)
            patch.setattr(streams, "BLOCK_BYTES", size)
            outcomes.append(outcome(path))
    if isinstance(outcomes[0], str):
        assert all(isinstance(other, str) for other in outcomes)
    else:
        assert all(other == outcomes[0] for other in outcomes)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        return cleaned(tmp_path / "t.csv", **options)

    return read


@pytest.mark.parametrize(
    "text, note",
    [
        ("k,a,b / ,kg,m/s / x,1.5,2 / y,4,3", "under the header"),
        ("k,a,b / Ticker,AAPL,AAPL / Date,, / x1,1.5,2 / y1,4,3", "2 rows under the header"),
        ('# one, two, "three / # a,b,c / #\n# by me / k,a,b / x,1.5,2 / y,4,3', "comments"),
        ("k,a,b / x,1.5,2 / y,4,3 /  / Source: our lab, 2026 / # end", "2 lines below"),
        ("k,a,b / x,1.5,2 / y,4,3 / Note: provisional,,", "1 line below"),
        ("k,a,b / x,1.5,2 / k,a,b / y,4,3", "header where it comes again"),
        ("k,a,b / unit,NA,NA / type,float,int / x,1.5,2 / y,4,3", "2 rows under the header"),
        ("k,a,,b / ,kg,,m/s / x,1.5,,2 / y,4,,3", "under the header"),
        ("k,a,b / name,, / x1,1.5,2 / y1,4,3", "under the header"),
        ("k,a,b / x\a,1.5,2 / y,4,3 / \x1a", "names the rows"),
        ("k\t\ta\tb / x\t1.5\t\t\t2 / y\t4\t3", "names the rows"),
    ],
)
def test_what_is_not_a_row_is_skipped_and_reported(read, text, note):
    found = read(text)
    assert (found.columns, found.numbers.tolist()) == (["a", "b"], [[1.5, 2], [4, 3]])
    assert note in " ".join(found.account.decisions)


def test_a_repeated_header_of_years_is_no_sample(read):
    assert len(read("k,2019,2020 / x,1,2 / k,2019,2020 / y,4,3").numbers) == 2


@pytest.mark.parametrize("again", ['"k","2019","2020"', "\ufeffk,2019,2020"])
def test_a_header_may_come_again_in_another_spelling(read, again):
    found = read(f'k,2019,2020 / "x, / ""y"" / ",1,2 / {again} / y,4,3')
    assert (found.numbers.tolist(), found.labels["k"]) == ([[1, 2], [4, 3]], ['x,\n"y"', "y"])


def test_a_sheet_may_repeat_a_header_of_numbers_or_units(tmp_path):
    rows = [[400, 410, 420], ["nm", "nm", "nm"], [1.5, 2, 3], [4, 3, 1], [2, 7, 5]]
    pd.DataFrame(rows * 2).to_excel(tmp_path / "t.xlsx", header=False, index=False)
    assert cleaned(tmp_path / "t.xlsx", read={"header": True}).numbers.tolist() == rows[2:] * 2


@pytest.mark.parametrize("name", ["", "unit"])
def test_a_row_of_dashes_under_the_header_is_no_sample(read, name):
    assert read(f"id,a,b / {name},-,- / s1,1,2 / s2,3,5").numbers.tolist() == [[1, 2], [3, 5]]


@pytest.mark.parametrize(
    "cell, value", [("−1.5", -1.5), ("1.5-", -1.5), ("1'500", 1500), ("¥15", 15)]
)
def test_a_first_row_of_dressed_numbers_is_data(read, cell, value):
    assert (
        read(f"a,b / {cell},{cell} / 2.5,1.5 / 0.5,3.5 / 3.1,0.2").numbers[0].tolist()
        == [value] * 2
    )


def test_a_first_sample_with_only_words_is_not_taken_for_units(read):
    with pytest.raises(EigenflowError, match="'ND' is not a finite number"):
        read("id,a,b / S0,ND,ND / S1,2.5,1.5 / S2,0.5,3.5 / S3,3.1,0.2")


def test_question_texts_above_answers_in_words(read):
    answers = " / ".join(f"{'abc'[n % 3]},{'xy'[n % 2]}" for n in range(30))
    found = read(f"Q1,Q2 / Is it good?,Is it cheap? / {answers}")
    assert found.table.rows == 30 and found.account.descriptions["Q2"] == "Is it cheap?"


def test_an_empty_column_is_no_sample(read):
    assert read("gene,Description,s1,s2 / A,na,1,5 / B,na,4,3", transpose=True).table.rows == 2


def test_units_reach_the_report(tmp_path):
    (tmp_path / "t.csv").write_text("k,a,b\n,<kg>,m/s\nx,1.5,2\ny,4,3\nz,2,7")
    analyze(tmp_path / "t.csv").save(tmp_path / "out")
    assert "<b>a</b>: &lt;kg&gt;" in (tmp_path / "out" / "report.html").read_text()


def test_a_very_long_quoted_cell(read, monkeypatch):
    monkeypatch.setattr(streams, "FIRST_BYTES", 1000)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 300_000)
    cell = "Words, and more.\n" * 40_000 + "End"
    assert read(f'a,b,note\n1,2,x\n4,3,"{cell}"\n5,9,x').labels["note"] == ["x", cell, "x"]


def test_flags_and_trailing_signs(read):
    assert read("a,b / 0.206-,1 / 1.5,2").numbers[:, 0].tolist() == [-0.206, 1.5]
    with pytest.raises(EigenflowError, match="column 'a': '104 b'"):
        read("a,b / 104 b,1 / 99 p,2 / 7,3 / 12 e,5")


def test_another_encoding_is_reported(tmp_path):
    (tmp_path / "t.csv").write_bytes("Größe,b\n1,2\n4,3".encode("cp1252"))
    assert "Windows-1252" in " ".join(cleaned(tmp_path / "t.csv").account.decisions)


def test_a_recode_can_be_for_chosen_columns():
    frame = pd.DataFrame({"age": [9, 30, 41], "Q1": [9, 1, 3], "Q2": ["no", "yes", "9"]})
    analysis = analyze(frame, recode={"yes": 1, "Q1:Q2": {9: None, "no": 2}}, missing="mean")
    assert analysis._analysis.table.stacked().tolist() == [[9, 2, 2], [30, 1, 1], [41, 3, 1.5]]
    again = analysis.project(frame.iloc[:, ::-1])
    np.testing.assert_allclose(again["PC1"], analysis.scores["PC1"])


@pytest.mark.parametrize(
    "entries, names",
    [
        (["Q*"], ["Q*"]),
        (["q?"], ["Q*", "Q1", "Q2"]),
        (["Q1:a, b"], ["Q1", "Q2", "a, b"]),
        (["a", "b", "Q2"], ["a, b", "Q2"]),
        (["*[m]", "nothing*"], ["x [m]", "nothing*"]),
    ],
)
def test_patterns_and_ranges(entries, names):
    assert expanded(entries, ["Q*", "Q1", "Q2", "a, b", "x [m]"]) == names


def test_a_pattern_under_columns_passes_over_other_roles():
    assert cleaned(survey(), columns="*", target="a", labels="b:c").columns == ["d", "e"]


COUNTS = "gene,Chr,Length,s1,s2,s3 / A,chr1,900,1,5,2 / B,chr2,700,4,3,9 / C,chrX,800,,,"


def test_samples_in_columns(read):
    with pytest.raises(EigenflowError, match="Length.*samples: \\['s1:s3'\\]"):
        read(COUNTS, transpose=True)
    found = read(COUNTS, transpose=True, samples="s1:s3")
    assert (found.columns, found.numbers.tolist()) == (["A", "B"], [[1, 4], [5, 3], [2, 9]])
    with pytest.raises(EigenflowError, match=r"line 3 \('B'\), column 's2': 'x'"):
        read(COUNTS.replace("4,3,9", "4,x,9"), transpose=True, samples="s?")
    with pytest.raises(EigenflowError, match="'B' is a row.*--transpose"):
        read(COUNTS, target="B")


def test_a_turned_table_is_recoded_once(read):
    found = read("k,s1,s2 / A,1,2 / B,yes,3", transpose=True, recode={1: 2, 2: 3, "yes": 7})
    assert found.numbers.tolist() == [[2, 7], [3, 3]]


@pytest.mark.parametrize("recode", [{"A": {9: 2}}, {"B": {"None": 0}}, {9: 1, "A:B": {3: 7}}])
def test_a_turned_table_is_recoded_like_an_upright_one(read, recode):
    upright = read("k,A,B / s1,1,9 / s2,9,3 / s3,3,None", recode=recode, missing="mean")
    turned = read(
        "k,s1,s2,s3 / A,1,9,3 / B,9,3,None", recode=recode, missing="mean", transpose=True
    )
    assert turned.numbers.tolist() == upright.numbers.tolist()


@pytest.fixture
def genes(tmp_path):
    (tmp_path / "sheet.csv").write_text('sample,library,"dose, mg"\nm1,s2,5\nm2,s1,10\nm3,s3,5')
    (tmp_path / "t.csv").write_text("gene,s1,s2,s3\nA,1,5,2\nB,4,3,9")
    return tmp_path / "t.csv"


def test_a_sample_sheet_joins_by_the_column_that_matches(genes, tmp_path):
    with pytest.raises(EigenflowError, match="describes the columns.*--transpose"):
        cleaned(genes, metadata=tmp_path / "sheet.csv")
    scores = analyze(genes, transpose=True, metadata=tmp_path / "sheet.csv").scores
    assert scores["dose, mg"].tolist() == [10, 5, 5]


@pytest.mark.slow
def test_the_command_colours_by_a_sample_sheets_column_with_a_comma(genes, tmp_path):
    options = ["--transpose", "--metadata", "sheet.csv", "--color-by", "dose, mg", "--out", "out"]
    eigenflow(tmp_path, "run", "t.csv", *options)
    assert result(tmp_path / "out", "scores.parquet", "t")["dose, mg"].tolist() == [10, 5, 5]


ROWS = " / ".join(f"s{n},{n % 7}.5,{n * n % 11}.25" for n in range(12))


@pytest.mark.parametrize(
    "head, options, names",
    [
        (",w,w / ,mean,sd / site,,", {}, ["w mean", "w sd"]),
        ("k,Rate these, / ,price,taste", {}, ["price", "taste"]),
        ("Survey / k,Rate, / ,price,taste", {"header_rows": 2}, ["Rate price", "Rate taste"]),
        ("k,a,b / Ticker,7203,7203 / Date,,", {}, ["a", "b"]),
        ("k,a,b / -,°C,1", {"header_rows": 2}, ["a", "b"]),
        (",gdp,gdp / ,2019,2020", {"header_rows": 2}, ["gdp 2019", "gdp 2020"]),
    ],
)
def test_a_header_of_several_rows(read, head, options, names):
    found = read(f"{head} / {ROWS}", read=options)
    assert found.columns == names
    assert found.numbers.tolist() == read(f"k,a,b / {ROWS}").numbers.tolist()


@pytest.mark.parametrize("head", ["k,a,b / -,°C,1", ",gdp,pop / ,2019,2020", ",w,w"])
def test_a_doubtful_row_of_the_header_is_asked_about(read, head):
    with pytest.raises(EigenflowError, match="header_rows"):
        read(f"{head} / {ROWS}")


def test_an_extreme_first_row_that_has_a_name_is_data(read):
    assert read(f"k,a,b / Alaska,2019,2020 / {ROWS}").table.rows == 13


@pytest.mark.parametrize("units", ["-,mg,kg", 'k,"How / much?",kg', "Date,,"])
def test_joined_files_may_repeat_their_units_wherever_a_block_ends(read, monkeypatch, units):
    text = " / ".join([f"k,a,b / {units} / {ROWS}"] * 6)
    for size in (*range(20, 30), 10**6):
        monkeypatch.setattr(streams, "BLOCK_BYTES", size)
        monkeypatch.setattr(streams, "FIRST_BYTES", max(size, 300))
        assert read(text).table.rows == 72


@pytest.mark.parametrize("separator", ", ")
def test_joined_files_may_differ_in_their_quotes(read, separator):
    rows = [["k", "a, b", 'c "d"'], ["-", "mg", "kg"], *(r.split(",") for r in ROWS.split(" / "))]
    write = partial(pd.DataFrame(rows).to_csv, sep=separator, header=False, index=False)
    for first, second in permutations([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]):
        assert read(write(quoting=first) + write(quoting=second)).table.rows == 24


def test_a_repeat_of_pandas_default_names_is_no_sample_among_fractions(read):
    assert read("0,1,2 / 1.5,2,3 / 4,3.5,1 / " * 2).table.rows == 4
    assert read("0,1,2 / 1,2,3 / 4,3,1 / " * 2).table.rows == 5


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_sample_that_equals_a_lower_row_of_the_header_stays(tmp_path, name):
    rows = [["k", "a", "b"], ["x", 0, 0], ["y", 1, 5], ["x", 0, 0], ["z", 4, 2]]
    write = pd.DataFrame(rows).to_csv if name == "t.csv" else pd.DataFrame(rows).to_excel
    write(tmp_path / name, header=False, index=False)
    assert cleaned(tmp_path / name, read={"header_rows": 2}).table.rows == 3


@pytest.mark.parametrize("sites", [["s1", "s2", "s3"], ["north", "south", "east"]])
def test_a_pandas_summary_by_two_keys(read, sites):
    frame = survey(60).assign(site=sites * 20, sex=["f", "m"] * 30)
    summary = frame.groupby(["site", "sex"])[["a", "b"]].agg(["mean", "std"])
    np.testing.assert_array_equal(read(summary.to_csv()).numbers, summary)


def test_a_sample_whose_answers_only_their_own_recode_knows_is_a_sample(read):
    text = "g,s1,s2,s3 / q1,1,low,3 / q2,2,low,4 / x,1,3,2"
    assert read(text, transpose=True, recode={"q*": {"low": 0}}).numbers[1].tolist() == [0, 0, 3]


def test_a_first_sample_of_gaps_is_no_header(read):
    rows = " / ".join(f"s{n},x,{n % 7}.5,{n * n % 11},{n % 3}" for n in range(1, 12))
    found = read(f"k,,a,b,c / s0,x,NA,NA,NA / {rows}", missing="mean")
    assert (found.columns, found.account.first_incomplete_ids) == (["a", "b", "c"], ["s0"])
    assert read(f"k,a,b / Paris,NA,NA / {ROWS}", missing="zero").table.rows == 13


def test_a_first_sample_that_rises_like_the_others_is_not_taken_for_an_axis(read):
    starts = {"Ash": 2.1, "Birch": 2.5, "Cedar": 1.7, "Elm": 3.2}
    rows = (",".join([k, *(f"{v + j * j / 90:.3f}" for j in range(12))]) for k, v in starts.items())
    assert read(" / ".join(rows)).table.rows == 4


def test_numbers_beside_a_word_that_is_none_of_its_columns_classes_are_asked_about(read):
    rows = " / ".join(f"{'ab'[n % 2]},{n * 70}.5,{n * n * 9}.25" for n in range(12))
    with pytest.raises(EigenflowError, match="could be column names or data"):
        read(f"kind,769.5,423.2 / {rows}")
    assert read(f"b,769.5,423.2 / {rows}").table.rows == 13


@pytest.mark.parametrize("first", ["1650.5,1200.25,1735.1", "3.0712,1.2211,2.0634"])
def test_a_first_row_of_numbers_unlike_the_rest_is_asked_about(read, first):
    rows = " / ".join(f"{n % 7}.5,{n * n % 11}.2,{n % 5}.1" for n in range(12))
    with pytest.raises(EigenflowError, match="could be column names or data"):
        read(f"{first} / {rows}")
    assert read(f"3.1,1.2,2.6 / {rows}").table.rows == 13


def test_one_stray_comma_makes_no_thousands(read):
    rows = " / ".join(f"s{n};1.{701 + n};{'2,5' if n == 9 else n}" for n in range(30))
    with pytest.raises(EigenflowError, match="decimals or thousands"):
        read(f"k;a;b / {rows}")


def test_json_is_told_that_it_is_not_supported(read):
    with pytest.raises(EigenflowError, match="not supported"):
        read('[{"a":1,"b":2},{"a":3,"b":5}]')


def test_columns_unlike_the_samples_are_asked_about(read):
    rows = " / ".join(f"g{n},0.{n + 1},{90 + n},{n * 40},{80 - n},{n * n}" for n in range(9))
    with pytest.raises(EigenflowError, match=r"GC hold.*samples: \['s1:s3'\]"):
        read(f"gene,GC,level,s1,s2,s3 / {rows}", transpose=True)
    rows = " / ".join(f"g{n},{90 + n},{n * 40},{80 - n},{n * n}" for n in range(9))
    assert read(f"gene,control,s1,s2,s3 / {rows}", transpose=True).table.rows == 4


def test_a_sheets_row_numbers_are_not_taken_for_the_ids(read, tmp_path):
    table, sheet = "sample_id,a,b / 1,1.5,2 / 2,4,3 / 3,2,9", tmp_path / "sheet.csv"
    sheet.write_text('"",sample,kind\n1,3,z\n2,1,x\n3,2,y')
    assert read(table, metadata=sheet).labels["kind"] == ["x", "y", "z"]
    sheet.write_text("order,tube,kind\n1,3,z\n2,1,x\n3,2,y")
    with pytest.raises(EigenflowError, match="order, tube each hold ids"):
        read(table, metadata=sheet)
