"""Typed files: Parquet, Feather, workbooks, SPSS and Stata."""

import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from pyarrow import feather
from support import cleaned, factor_table, python, survey

from eigenflow import EigenflowError, analyze


def test_feather(tmp_path):
    survey().to_feather(tmp_path / "t.feather")
    assert cleaned(tmp_path / "t.feather").numbers.tolist() == cleaned(survey()).numbers.tolist()


def test_a_partitioned_folder_has_its_partition_columns(tmp_path):
    frame = survey().assign(year=[2025, 2026] * 40)
    frame.to_parquet(tmp_path / "parts", partition_cols=["year", "group"])
    scores = analyze(tmp_path / "parts").scores.sort_index()
    assert scores[["year", "group"]].values.tolist() == frame[["year", "group"]].values.tolist()
    np.testing.assert_allclose(scores["PC1"], analyze(survey()).scores["PC1"])
    assert analyze(tmp_path / "parts", where="year > 2025").scores["year"].tolist() == [2026] * 40


def test_the_levels_of_a_panels_index_are_labels(tmp_path):
    frame = survey().assign(site=np.arange(80) // 4, year=[2023, 2024, 2025, 2026] * 20)
    frame.set_index(["site", "year"]).to_parquet(tmp_path / "t.parquet")
    found = cleaned(tmp_path / "t.parquet")
    assert found.columns == cleaned(survey()).columns
    assert found.labels["site"] == frame["site"].tolist()
    assert found.labels["year"] == frame["year"].tolist()


def test_unusual_parquet_types(tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2, 7], "grade": pd.Categorical([1, 2, 1])})
    table = pa.Table.from_pandas(frame.set_axis(pd.RangeIndex(5, 8, name="visit")))
    prices = pa.array(map(Decimal, ["1.25", "3.5", "0.75"]), pa.decimal256(50, 2))
    table = table.append_column("price", prices)
    if hasattr(pa, "json_"):
        table = table.append_column("raw", pa.array(["{}"] * 3, pa.json_()))
    pq.write_table(table, tmp_path / "t.parquet")
    found = cleaned(tmp_path / "t.parquet")
    assert found.numbers.tolist() == [[1.5, 1.25], [2, 3.5], [7, 0.75]]
    assert found.labels["visit"] == ["5", "6", "7"] and "grade" in found.labels


ODD_COLUMNS = {
    "offset": pa.array([0, 1, None], pa.timestamp("s", "+05:30")),
    "period": pa.array(pd.Series(pd.period_range("2026-01", periods=3, freq="M"))),
    "digits": pa.array(["1", "2", "1"]).dictionary_encode(),
    "bytes": pa.array([b"\xff", b"1", None]),
}


@pytest.mark.parametrize("kind", ODD_COLUMNS)
@pytest.mark.parametrize("write", [pq.write_table, feather.write_feather])
def test_each_odd_type_is_a_label_by_itself(tmp_path, kind, write):
    path = tmp_path / ("t.parquet" if write is pq.write_table else "t.feather")
    write(pa.table({"a": [1.5, 2, 7], "odd": ODD_COLUMNS[kind]}), path)
    found = cleaned(path)
    assert found.columns == ["a"]
    first = {"offset": "1970-01-01 05:30", "period": "2026-01", "digits": "1", "bytes": "b'"}[kind]
    assert str(found.labels["odd"][0]).startswith(first)


def test_feather_with_string_views_keeps_every_row(tmp_path):
    notes = pa.array(
        ["a note that is too long to be held inline"] * 40 + ["x"] * 40, pa.string_view()
    )
    table = pa.Table.from_pandas(survey()).append_column("note", notes)
    feather.write_feather(table, tmp_path / "t.feather", chunksize=40)
    assert cleaned(tmp_path / "t.feather").labels["note"] == notes.to_pylist()


def test_parquet_with_a_column_of_bytes_is_not_loaded_whole(tmp_path, monkeypatch):
    survey().assign(picture=b"\xff").to_parquet(tmp_path / "t.parquet")
    monkeypatch.delattr(pq.ParquetFile, "read")
    assert cleaned(tmp_path / "t.parquet").table.rows == 80


def test_batches_that_end_early_are_an_error(tmp_path, monkeypatch):
    survey().to_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr(
        pl.LazyFrame, "collect_batches", lambda scan, **_: [scan.head(50).collect()]
    )
    with pytest.raises(EigenflowError, match="only 50 of its 80 rows"):
        cleaned(tmp_path / "t.parquet")


def test_feather_with_empty_or_repeated_names(tmp_path):
    columns, path = [[1.5, 2, 7], [3.0, 1, 2], [9, 4, 5]], tmp_path / "t.feather"
    feather.write_feather(pa.table(columns, names=["column_1", "", "c"]), path)
    assert cleaned(path).numbers.T.tolist() == columns
    feather.write_feather(pa.table(columns, names=["a", "b", "a"]), path)
    with pytest.raises(EigenflowError, match="repeated: a"):
        cleaned(path)


def test_a_categorical_of_numbers_in_feather_is_a_label(tmp_path):
    table = pa.table({"a": [1.5, 2, 7], "grade": pa.array([1, 2, 1]).dictionary_encode()})
    feather.write_feather(table, tmp_path / "t.feather")
    assert cleaned(tmp_path / "t.feather").labels["grade"] == ["1", "2", "1"]


@pytest.mark.parametrize("name", ["t.parquet", "t.feather"])
def test_a_type_that_only_polars_has(tmp_path, name):
    frame = pl.DataFrame({"a": [1.5, 2, 7], "b": pl.Series([1, 5, 3], dtype=pl.Int128)})
    (frame.write_parquet if name == "t.parquet" else frame.write_ipc)(tmp_path / name)
    assert cleaned(tmp_path / name).numbers.tolist() == [[1.5, 1], [2, 5], [7, 3]]


@pytest.mark.parametrize("form", ["parquet", "frame", "array"])
def test_half_precision_rounding_is_no_dimension(tmp_path, form):
    numbers = factor_table(0, 200, 6, 2, noise=0).astype(np.float16)
    frame = pd.DataFrame(numbers, columns=list("abcdef"))
    frame.to_parquet(tmp_path / "t.parquet")
    table = {"parquet": tmp_path / "t.parquet", "frame": frame, "array": numbers}[form]
    assert analyze(table).summary["dimension"] == 2


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_vectors(kind):
    numbers = factor_table(0, 20, 3, 2)
    frame = kind({"name": [f"s{n}" for n in range(20)], "v": numbers.tolist()})
    analysis = analyze(frame)
    assert analysis._analysis.table.columns == ["v_1", "v_2", "v_3"]
    np.testing.assert_array_equal(analysis._analysis.table.stacked(), numbers)
    np.testing.assert_allclose(analysis.project(frame)["PC1"], analysis.scores["PC1"])


def test_booleans_from_two_formats_are_two_classes(tmp_path):
    frame = survey().assign(ill=[True, False] * 40)
    frame[:40].to_csv(tmp_path / "a.csv", index=False)
    frame[40:].to_parquet(tmp_path / "b.parquet", index=False)
    found = cleaned([tmp_path / "a.csv", tmp_path / "b.parquet"], target="ill")
    assert found.table.classes == ["False", "True"]


def test_spss(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 2, 1], "q": [1, 2, 9, 3], "age": [9, 30, 41, 52]})
    pyreadstat.write_sav(
        frame,
        str(tmp_path / "t.sav"),
        column_labels={"q": "Is it good?"},
        variable_value_labels={
            "sex": {1: "m", 2: "f"},
            "q": {1: "no", 2: "so-so", 3: "yes", 9: "?"},
        },
        variable_measure={"q": "ordinal"},
        missing_ranges={"q": [9]},
    )
    found = cleaned(tmp_path / "t.sav", missing="mean")
    assert found.numbers.tolist() == [[1, 9], [2, 30], [2, 41], [3, 52]]
    assert found.labels["sex"] == list("mffm")
    assert found.account.descriptions == {"q": "Is it good?"}
    assert cleaned(tmp_path / "t.sav", columns=["sex", "age"]).numbers[:, 0].tolist() == [
        1,
        2,
        2,
        1,
    ]


def test_stata(tmp_path):
    frame = survey().assign(group=lambda f: f["group"].astype("category"))
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    found, expected = cleaned(tmp_path / "t.dta"), cleaned(frame)
    assert (found.numbers.tolist(), found.labels) == (expected.numbers.tolist(), expected.labels)


@pytest.mark.parametrize("unit, first", [("tm", "1959m11"), ("tq", "1959q4"), ("th", "1959h2")])
def test_statas_periods_are_labels(tmp_path, unit, first):
    frame = survey().assign(when=pd.date_range("1959-11-01", periods=80, freq="MS"))
    frame.to_stata(tmp_path / "t.dta", write_index=False, convert_dates={"when": unit})
    assert cleaned(tmp_path / "t.dta").labels["when"][0] == first


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in [["site", "a", "b"], ["north", 1.5, 2], [None, 4, 3], ["south", 2.25, 7]]:
        sheet.append(row)
    return sheet


def saved(sheet, folder):
    sheet.parent.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def test_merged_hidden_and_coloured_cells(sheet, tmp_path):
    sheet.merge_cells("A2:A3")
    sheet.row_dimensions[4].hidden = True
    sheet["A6"] = "Source: our lab"
    sheet["ZZ1000000"].fill = openpyxl.styles.PatternFill("solid", "FFFF00")
    found = cleaned(saved(sheet, tmp_path))
    assert found.labels["site"] == ["north", "north", "south"]
    assert "1 hidden row" in " ".join(found.account.decisions)


@pytest.mark.parametrize(
    "cell, words", [("=1+1", "line 3.*formula with no saved value"), ("2,125", "decimals or thou")]
)
def test_a_doubtful_cell_in_a_sheet_is_refused(sheet, tmp_path, cell, words):
    sheet["B3"] = cell
    with pytest.raises(EigenflowError, match=words):
        cleaned(saved(sheet, tmp_path))


@pytest.mark.parametrize(
    "text",
    [
        "3 3 2\n1 1 1\n2 2 2\n",
        "%%MatrixMarket vector coordinate real general\n3 1\n1 1\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 1\n9 2 1\n",
    ],
)
def test_a_bad_matrix_market_file_is_an_error_and_python_lives(tmp_path, text):
    (tmp_path / "t.mtx").write_text(text)
    code = (
        "import eigenflow, gc\n"
        "try: eigenflow.analyze('t.mtx').summary\n"
        "except eigenflow.EigenflowError as error: print(error)\n"
        "gc.collect()"
    )
    assert "t.mtx: The file is damaged" in python("-W", "error", "-c", code, cwd=tmp_path)


@pytest.mark.filterwarnings("ignore:Feather V1")
def test_arrow_streams_and_the_first_feather(tmp_path):
    table = pa.table({"a": [1.5, 2, 7], "b": [3, 1, 2]})
    feather.write_feather(table, tmp_path / "t.feather", version=1)
    with pa.ipc.new_stream(tmp_path / "t.arrow", table.schema) as stream:
        stream.write_table(table)
    for name in ("t.feather", "t.arrow"):
        assert cleaned(tmp_path / name).numbers.tolist() == [[1.5, 3], [2, 1], [7, 2]]


def test_list_views_and_short_zones(tmp_path):
    vectors = pa.array([[1.5, 3], [2, 1], [7, 2]], pa.list_view(pa.float64()))
    times = pa.array([0, 1, 2], pa.timestamp("s", "+01"))
    pq.write_table(pa.table({"v": vectors, "at": times}), tmp_path / "t.parquet")
    found = cleaned(tmp_path / "t.parquet")
    assert found.numbers.tolist() == vectors.to_pylist()
    assert found.labels["at"][0].startswith("1970-01-01 01:00")


def test_a_partition_key_that_the_files_hold_is_a_label(tmp_path):
    frame = pl.from_pandas(survey().assign(year=[2025, 2026] * 40))
    frame.write_parquet(tmp_path / "parts", partition_by="year")
    assert cleaned(tmp_path / "parts").columns == list("abcde")


def test_a_workbooks_parts_may_have_other_names(sheet, tmp_path):
    sheet.merge_cells("A2:A3")
    with (
        zipfile.ZipFile(saved(sheet, tmp_path)) as old,
        zipfile.ZipFile(tmp_path / "other.xlsx", "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name).replace(b"workbook.xml", b"book.xml")
            new.writestr(name.replace("workbook.xml", "book.xml"), content)
    assert cleaned(tmp_path / "other.xlsx").labels["site"] == ["north", "north", "south"]


def test_merged_cells_in_open_document(tmp_path):
    def text(word, span=""):
        start = f'<table:table-cell office:value-type="string" {span}>'
        return f"{start}<text:p>{word}</text:p></table:table-cell>"

    cells = [text("site") + text("a"), text("north", 'table:number-rows-spanned="2"') + text(1.5)]
    cells += ["<table:covered-table-cell/>" + text(4), text("south") + text(2)]
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table>'
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:spreadsheet>"
            "</office:body></office:document-content>",
        )
    assert cleaned(tmp_path / "t.ods").labels["site"] == ["north", "north", "south"]


@pytest.mark.parametrize(
    "ending, style, value, date",
    [
        ("dta", "%tdDD/NN/CCYY", 366, "1961-01-01"),
        ("dta", "%tcHH:MM", 3_600_000, "1960-01-01 01:00"),
        ("sav", "MOYR8", 86_400 * 18, "1582-11-01"),
        ("sav", "QYR8", 86_400 * 79, "1583-01-01"),
    ],
)
def test_dates_in_any_format_are_labels(tmp_path, ending, style, value, date):
    frame = pd.DataFrame({"a": [1.5, 2, 7], "when": [value, value, 2.0 * value]})
    write = getattr(pyreadstat, f"write_{ending}")
    write(frame, str(path := tmp_path / f"t.{ending}"), variable_format={"when": style})
    found = cleaned(path)
    assert found.columns == ["a"] and found.labels["when"][0].startswith(date)


@pytest.mark.parametrize("label", ["Don't know", "Weiß nicht"])
def test_a_code_for_no_answer_stops_and_other_labelled_codes_are_named(tmp_path, label):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (50, 3))).add_prefix("q")
    frame.loc[7, "q1"], labels = 8, dict(enumerate("ABCDE", 1)) | {8: label}
    path = str(tmp_path / "t.sav")
    pyreadstat.write_sav(frame, path, variable_value_labels=dict.fromkeys(frame, labels))
    with pytest.raises(EigenflowError, match=rf'8 \({label}\).*"q1": \{{8: null'):
        cleaned(path)
    analysis = analyze(path, recode={"q*": {8: None}})
    assert analysis.summary["filled_cells"] == 1 and "1 = A to 5 = E" in " ".join(analysis.findings)
