"""Files as people save them."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cleaned, survey
from xopen import xopen

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError
from eigenflow.reading.formats import streams

NAMES = ["Größe", "Preis (€)", "température", "a b", "x;y", "weight, kg", "µ", "lipid", "p|q"]
WORDS = ["Zürich", "Besançon", "New York", 'say "hi"', "a,b;c", "2026-01-31", "two\nlines"]


@st.composite
def tables(draw):
    rng, rows = np.random.default_rng(draw(st.integers(0, 9999))), draw(st.integers(6, 30))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    frame = pd.DataFrame(
        {
            n: (rng.normal(size=rows) * 10.0 ** rng.integers(1, 5)).round(rng.choice([0, 2, 6]))
            for n in names
        }
    )
    if draw(st.booleans()):
        frame["place"] = rng.choice(
            draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4)), rows
        )
    if draw(st.booleans()):
        frame.insert(0, "CustomerID", [f"{row:03}" for row in range(rows)])
    return frame


def assert_read_back(path, frame, **options):
    found, numbers = cleaned(path, **options), frame.select_dtypes("number")
    assert found.columns == list(numbers)
    np.testing.assert_array_equal(found.numbers, numbers)
    expected = frame.select_dtypes(exclude="number").to_dict("list")
    assert found.labels == (
        expected
        if "CustomerID" in frame
        else {"row": [str(n + 1) for n in range(len(frame))]} | expected
    )


@settings(max_examples=120)
@given(
    frame=tables(),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    suffix=st.sampled_from([".csv", ".TXT", ".csv.gz", ".tsv.bz2", ".csv.xz", ".csv.zst"]),
    habits=st.sets(
        st.sampled_from(
            [
                "padding",
                "title",
                "empty rows",
                "empty column",
                "trailing",
                "pandas",
                "R",
                "quote all",
            ]
        ),
        max_size=3,
    ),
)
def test_any_text_form_reads_back_equal(
    tmp_path_factory, frame, marks, encoding, line_end, suffix, habits
):
    separator, decimal = marks

    def cell(value):
        text = value if isinstance(value, str) else repr(value).replace(".", decimal)
        if "quote all" in habits or set(text) & {separator, '"', "\n"}:
            text = '"' + text.replace('"', '""') + '"'
        return f" {text} " if "padding" in habits else text

    rows = [list(map(cell, row)) for row in [frame.columns, *frame.itertuples(index=False)]]
    if "pandas" in habits:
        rows = [[str(n - 1) if n else "", *row] for n, row in enumerate(rows)]
    elif "R" in habits:
        rows = [[f'"{n}"', *row] if n else row for n, row in enumerate(rows)]
    if "empty column" in habits:
        rows = [[*row[:-1], "", row[-1]] for row in rows]
    lines = [separator.join(row) + separator * ("trailing" in habits) for row in rows]
    if "empty rows" in habits:
        lines = ["", *lines[:3], "", separator * (len(rows[1]) - 1), *lines[3:], "", ""]
    if "title" in habits:
        lines = ["Measurements of 2026", "", *lines]
    path = tmp_path_factory.mktemp("text") / f"table{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(line_end.join(lines).encode(encoding))
    assert_read_back(path, frame)


@settings(max_examples=60)
@given(
    tables(), st.sampled_from(["parquet", "xlsx", "npy", "spaces", "several", "transposed", "zip"])
)
def test_any_format_reads_back_equal(tmp_path_factory, frame, form):
    folder = tmp_path_factory.mktemp("format")
    path, options = folder / f"table.{form}", {}
    if form == "parquet":
        frame.to_parquet(path)
    elif form == "xlsx":
        frame.to_excel(path, index=False, startrow=2, startcol=1)
    elif form == "npy":
        frame = frame.select_dtypes("number")
        np.save(path, frame.to_numpy())
        options = {"read": {"column_names": list(frame)}}
    elif form == "spaces":
        frame = frame.replace("\n", " ", regex=True)
        frame.to_csv(path, sep=" ", index=False, quoting=2)
    elif form == "several":
        path = [folder / "first.csv", folder / "second.parquet"]
        frame[:2].to_csv(path[0], index=False)
        frame[2:].iloc[:, ::-1].to_parquet(path[1], index=False)
    elif form == "transposed":
        frame = frame.drop(columns="CustomerID", errors="ignore")
        frame.insert(0, "CustomerID", [f"s{row}" for row in range(len(frame))])
        frame.set_index("CustomerID").T.to_csv(path)
        options = {"transpose": True, "id": "CustomerID"}
    else:
        frame.to_csv(path, index=False)
    assert_read_back(path, frame, **options)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cleaned(tmp_path / name, **options)

    return read


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(streams, "FIRST_BYTES", 400)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 900)


def long_table(last, separator=","):
    return "\n".join(
        [
            "a,b,note".replace(",", separator),
            *(f"{n}{separator}{n % 7}{separator}" for n in range(1, 500)),
            last,
        ]
    )


@pytest.mark.parametrize(
    "spelling", ["", "NA", "N/A", "n/a", "NaN", "null", "NULL", "None", "#N/A", "-", "?", ".", " "]
)
def test_missing_value_spellings(read, spelling, small_chunks):
    found = read(long_table(f"{spelling},3,"), missing="drop_rows")
    assert (len(found.numbers), found.account.gaps) == (499, {"a": 1})


@pytest.mark.parametrize(
    "last, separator, numbers, note",
    [
        ("0.5,3,", ",", [0.5, 3], None),
        ("0,5;3;", ";", [0.5, 3], None),
        ("1,3,é€", ",", [1, 3], "é€"),
        ('1,3,5"', ",", [1, 3], '5"'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_what_shows_only_in_the_last_row(
    read, small_chunks, last, separator, numbers, note, encoding
):
    found = read(long_table(last, separator).encode(encoding))
    assert (
        found.numbers[-1].tolist(),
        found.labels.get("note", [None])[-1],
        len(found.numbers),
    ) == (numbers, note, 500)


def test_a_column_with_a_number_only_in_its_last_row_is_numeric(read, small_chunks):
    assert read(long_table("1,3,2.5"), missing="mean").columns == ["a", "b", "note"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_quoted_line_breaks_survive_the_cut_into_chunks(tmp_path, monkeypatch, line_end, name):
    monkeypatch.setattr(streams, "FIRST_BYTES", 2000)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1001)
    frame = survey(400).rename(columns={"id": "CustomerID"}).assign(note='one,\n"two"\nthree')
    frame.to_csv(tmp_path / name, index=False, lineterminator=line_end)
    assert_read_back(tmp_path / name, frame)


@pytest.mark.parametrize(
    "last, words",
    [
        ("oops,3,", "t.csv, row 500 (line 501), column 'a': 'oops'"),
        ("1,-inf,", "t.csv, row 500 (line 501), column 'b': '-inf'"),
        ("1,3", "At line 501, this row, which starts with '1', has 2 cells"),
        ("1,3,,4", "At line 501, this row, which starts with '1', has 4 cells"),
        ('1,3,"open\n2,4,', 'At line 501, a quote (") is never closed'),
    ],
)
@pytest.mark.parametrize("chunked", [True, False])
def test_a_bad_row_is_named(read, request, last, words, chunked):
    if chunked:
        request.getfixturevalue("small_chunks")
    with pytest.raises(EigenflowError) as error:
        read(long_table(last))
    assert words in str(error.value)


@pytest.mark.parametrize(
    "content, words",
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n", "has 1 row"),
        ("a,b,a\n1,2,3\n4,5,7\n", "repeated: a .*columns 1, 3"),
        ("a\nx\nz\n", "no numeric column"),
        ("a,b\n1,2\nx,3\n3,4\n", "row 2 .*column 'a': 'x'"),
        ("a,b\n1,<0.05\n2,<0.05\n3,0.3\n4,<0.05\n5,0.7\n", "column 'b': '<0.05'"),
        ('a,b\n"1,234",5\n"2,345",6\n', "'1,234' could separate decimals or thousands"),
        ("a;b\n1.234;5\n987;6\n", "'1.234' could separate decimals or thousands"),
        ("a;b;c\n1,5;2.5;1,1\n2,5;3.5;1,2\n", "column 'b': '2.5'"),
        ('a,pick\n1.234,"1,2"\n2.125,"2,4"\n', "'1.234' could separate decimals or thousands"),
        ("site,Ca,Na\nW1,<0.5,<2\nW2,1.2,3\nW3,2.5,5\n", "column 'Ca': '<0.5'"),
        ("Alice,3,4,5\nBob,2,1,5\nCy,4,4,1\n", "could be column names or data"),
        ("a,b\n1.5,2,3\n4.1,1,1\n", "one name short|has 3 cells"),
        ("region,a,b\nN,1,2\nS,3,1\nTotal,4,3\n", "'Total' looks like the sum"),
        ("400,410,420,430\n1.5,2,1,3\n2,1,5,3\n", "could be column names or data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "format is not supported"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, words):
    with pytest.raises(EigenflowError, match=f"t.csv.*{words}"):
        read(content)


@pytest.mark.parametrize(
    "name",
    [
        "t.csv.gz",
        "t.parquet",
        "t.feather",
        "t.xlsx",
        "t.npy",
        "t.idx",
        "t.zip",
        "t.csv.xz",
        "t.csv.zst",
    ],
)
def test_a_damaged_file_gets_a_message(read, name):
    cause = "is damaged|not a readable workbook|not a .npy file|does not start as an IDX|not text"
    with pytest.raises(EigenflowError, match=f"{name}: .*({cause})"):
        read(gzip.compress(long_table("").encode())[:-40], name)


@pytest.mark.parametrize(
    "content, columns, first_row",
    [
        ('a,b\n"1,234.50",$5\n"2,000.00",(3)\n', ["a", "b"], [1234.5, 5]),
        ("a;b\n1.234,50 €;12,5%\n7;−3\n", ["a", "b"], [1234.5, 0.125]),
        ("5.1,3.5,1.4,setosa\n4.9,3.0,1.3,setosa\n", ["V1", "V2", "V3"], [5.1, 3.5, 1.4]),
        ("country,2019,2020\nChad,1,2\nPeru,4,3\n", ["2019", "2020"], [1, 2]),
        ("A,$1.50,$1.00\nB,$2.50,$3.00\n", ["V2", "V3"], [1.5, 1]),
        ("a,inner diameter (ID)\n1,2.5\n4,3.5\n", ["a", "inner diameter (ID)"], [1, 2.5]),
        ("0,1,2\n0.5,1,2\n4,3,1\n", ["0", "1", "2"], [0.5, 1, 2]),
        ("# a b\n1.5 2\n4 3\n", ["a", "b"], [1.5, 2]),
        ("sep=;\na;b\n1;2\n4;3\n", ["a", "b"], [1, 2]),
        ("Exported,2026-01-05\nSource,lab\na,b,c\n1,2,3\n4,3,1\n", ["a", "b", "c"], [1, 2, 3]),
        ("# made by a tool, version 2\na,b\n1,2\n4,3\n", ["a", "b"], [1, 2]),
        ("a   b\n1,5   2,25\n4,5  3,5\n", ["a", "b"], [1.5, 2.25]),
        ("a,tags,b\n1,x;y,2\n4,y;z,3\n5,x;y,3\n", ["a", "b"], [1, 2]),
    ],
)
def test_layouts_and_number_styles(read, content, columns, first_row):
    found = read(content)
    assert (found.columns, found.numbers[0].tolist()) == (columns, first_row)


def test_a_gap_in_the_corner_does_not_make_the_first_row_a_header(read):
    assert read(",7.5,1.5\n2.5,3,1\n3.5,1,2\n", missing="mean").numbers[0].tolist() == [3, 7.5, 1.5]


def test_idx_with_its_labels(tmp_path):
    images = np.arange(24, dtype=">i2").reshape(3, 2, 4) ** 2
    (tmp_path / "x-idx3-ubyte").write_bytes(
        b"\0\0\x0b\x03" + np.array(images.shape, ">u4").tobytes() + images.astype(">i2").tobytes()
    )
    (tmp_path / "y-idx1-ubyte").write_bytes(b"\0\0\x08\x01\0\0\0\x03\x07\x00\x07")
    found = cleaned(tmp_path / "x-idx3-ubyte", idx_labels=tmp_path / "y-idx1-ubyte")
    np.testing.assert_array_equal(found.numbers, images.reshape(3, 8))
    assert found.labels["label"] == [7, 0, 7]


def test_typed_dates_booleans_and_lists_are_labels(tmp_path):
    frame = survey(6).assign(
        day=pd.date_range("2026-01-01", periods=6), flag=True, tags=[[1, 2], [3]] * 3
    )
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for name in ("t.parquet", "t.xlsx"):
        found = cleaned(tmp_path / name)
        assert found.columns == list("abcde") and found.labels["day"][1].startswith("2026-01-02")


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        survey(5).to_excel(book, sheet_name="old", index=False)
        survey(7).to_excel(book, sheet_name="new", index=False)
    with pytest.raises(EigenflowError, match="old, new.*sheet"):
        cleaned(tmp_path / "t.xlsx")
    assert len(cleaned(tmp_path / "t.xlsx", read={"sheet": "new"}).numbers) == 7


def test_oversized_workbooks_are_refused_unopened(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "stray"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(EigenflowError, match="reaches cell XFD1048576"):
        cleaned(tmp_path / "far.xlsx")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.filelist[0].file_size = limits.WORKBOOK_BYTES + 1
    with pytest.raises(EigenflowError, match="unpacks to"):
        cleaned(tmp_path / "big.xlsx")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_label_has_no_say_in_the_decimal_mark(tmp_path, suffix):
    frame = pd.DataFrame({"conc": [1.234, 2.125, 3.875], "picked": ["1,2", "3", "2,4"]})
    (frame.to_csv if suffix == "csv" else frame.to_excel)(tmp_path / f"t.{suffix}", index=False)
    found = cleaned(tmp_path / f"t.{suffix}", labels="picked")
    assert (found.numbers[:, 0].tolist(), found.labels["picked"]) == (
        frame.conc.tolist(),
        frame.picked.tolist(),
    )


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("cells, picked", [("1.5 2 4", "1,2 3 2,4"), ("1,5 2 4", "1.2 1.3 2.1")])
def test_measurements_overrule_an_excluded_columns_mark(tmp_path, separator, cells, picked):
    frame = pd.DataFrame({"a": cells.split(), "unpicked": [4, 1, 7], "picked": picked.split()})
    frame.to_csv(path := tmp_path / "t.csv", sep=separator, index=False)
    found = cleaned(path, exclude="picked", where="unpicked > 0")
    assert found.numbers[:, 0].tolist() == [1.5, 2, 4]
    with pytest.raises(EigenflowError, match="decimal mark"):
        cleaned(path, exclude="picked", where="picked > 0")


def test_an_excluded_column_shows_the_mark_where_the_measurements_do_not(read):
    found = read("a;b\n7.125;6.79\n2.375;1.5\n4.001;2", exclude="b")
    assert found.numbers[:, 0].tolist() == [7.125, 2.375, 4.001]


def test_a_sheets_numbers_stay_what_they_are_beside_text_with_commas(tmp_path):
    pd.DataFrame({"a": [1.234, 1.5], "b": ["2,5", "3,5"]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    assert cleaned(tmp_path / "t.xlsx", read={"decimal": ","}).numbers.tolist() == [
        [1.234, 2.5],
        [1.5, 3.5],
    ]


@pytest.mark.parametrize(
    "content, columns",
    [
        ("S1,S2,S3\n700,5,1\n30,2,9\n", ["V1", "V2"]),
        ("gene,about,S1,S2,S3\nID1,binds DNA,700,5,1\nTP53,guards,30,2,9\n", ["ID1", "TP53"]),
        ("entrez,S1,S2,S3\n7157,700,5,1\n672,30,2,9\n", ["7157", "672"]),
    ],
)
def test_transposing_keeps_every_sample(read, content, columns):
    found = read(content, transpose=True)
    assert (found.columns, found.labels) == (columns, {"sample": ["S1", "S2", "S3"]})
    assert found.numbers.tolist() == [[700, 30], [5, 2], [1, 9]]


@pytest.mark.parametrize("index", [["north", "south", "east"], [2000, 2001, 2040]])
def test_a_named_pandas_index_in_parquet_names_the_rows(tmp_path, index):
    pd.DataFrame({"a": [1.5, 2, 7]}, pd.Index(index, name="key")).to_parquet(tmp_path / "t.parquet")
    found = cleaned(tmp_path / "t.parquet")
    assert (found.columns, found.labels) == (["a"], {"key": list(map(str, index))})
