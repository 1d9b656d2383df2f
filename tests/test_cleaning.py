"""Roles, joins, pivots, expressions and gaps."""

import numpy as np
import pandas as pd
import pytest
import yaml
from support import cleaned, survey

from eigenflow.base.errors import EigenflowError


@pytest.fixture
def clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def clean(text, **settings):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        return cleaned(tmp_path / "t.csv", **settings)

    return clean


@pytest.mark.parametrize(
    "text, labels, columns",
    [
        ("name,a / x,1 / y,2", {"name": ["x", "y"]}, ["a"]),
        ("kind,a / x,1 / x,2", {"row": ["1", "2"], "kind": ["x", "x"]}, ["a"]),
        ("lipid,sample_id / 1,007 / 2,NA", {"sample_id": ["007", "NA"]}, ["lipid"]),
        (
            "a,CustomerID,store id / 1,7,3 / 2,9,3",
            {"CustomerID": ["7", "9"], "store id": ["3", "3"]},
            ["a"],
        ),
        (",Unnamed: 0,name,a / 0,0,x,1 / 1,1,y,2", {"name": ["x", "y"]}, ["a"]),
        (",a / Ohio,1 / Utah,2", {"index": ["Ohio", "Utah"]}, ["a"]),
        (",a / 3,1 / 17,2", {"index": ["3", "17"]}, ["a"]),
        ("index,a / 0,1 / 1,2", {"row": ["1", "2"]}, ["a"]),
        ("index,a / 50,1 / 70,2", {"row": ["1", "2"]}, ["index", "a"]),
        ("a,zip / 1,02139 / 2,94305", {"row": ["1", "2"], "zip": ["02139", "94305"]}, ["a"]),
        ("a,region / 1,NA / 2,EU", {"row": ["1", "2"], "region": ["NA", "EU"]}, ["a"]),
        ("a,sex / 1,NA / 2,female", {"row": ["1", "2"], "sex": [None, "female"]}, ["a"]),
    ],
)
def test_roles_that_are_found(clean, text, labels, columns):
    found = clean(text)
    assert (found.labels, found.columns) == (labels, columns)


def test_roles_that_are_set(clean):
    text = "KEY,a,b,rank,store_id,secret,ticket / 1,1,2,3,4,s,1 / 2,2,1,4,6,t,A5"
    found = clean(
        text, id="key", labels=["rank"], exclude=["secret", "ticket"], columns=["store_id", "a"]
    )
    assert (found.labels, found.columns) == ({"key": ["1", "2"], "rank": [3, 4]}, ["a", "store_id"])
    assert found.account.columns.having("excluded") == ["b", "secret", "ticket"]


@pytest.mark.parametrize(
    "setting",
    [
        {"id": "wieght"},
        {"target": "wieght"},
        {"labels": "wieght"},
        {"exclude": ["wieght"]},
        {"columns": ["wieght"]},
        {"where": "wieght > 1"},
        {"derive": {"w": "wieght * 2"}},
    ],
)
def test_a_misspelt_column_gets_the_nearest(clean, setting):
    with pytest.raises(EigenflowError, match="'wieght'.*Did you mean 'weight'"):
        clean("height,weight / 1,2 / 3,5", **setting)


def test_recode_takes_yaml_booleans_any_case_and_numbers(clean):
    recode = yaml.safe_load("{Yes: 1, No: 0, -99: null, '?': 0.5}")
    found = clean(
        "q,age,won / Yes,30,yes / NO,-99,no / ?,50,yes", recode=recode, missing="mean", target="won"
    )
    assert found.numbers.tolist() == [[1, 30], [0, 40], [0.5, 50]]
    assert found.table.classes == ["no", "yes"]
    with pytest.raises(EigenflowError, match="row 3.*'maybe'"):
        clean("q,age / Yes,30 / No,40 / maybe,50", recode=recode)


def test_pivot_equals_pandas_and_carries_labels(tmp_path):
    long = survey(30).melt(["id", "group"]).sample(frac=0.9, random_state=0)
    long.to_csv(tmp_path / "t.csv", index=False)
    found = cleaned(
        tmp_path / "t.csv",
        pivot={"index": "id", "columns": "variable", "values": "value", "fill": -1},
    )
    assert found.labels["id"] == long.id.unique().tolist()
    assert found.labels["group"] == long.drop_duplicates("id").group.tolist()
    expected = long.pivot(index="id", columns="variable", values="value").fillna(-1)
    np.testing.assert_array_equal(found.numbers, expected.loc[found.labels["id"], found.columns])


def test_metadata_joins_by_id_and_loses_no_row(clean, tmp_path):
    (tmp_path / "m.csv").write_text("who;age;a\n7;1,5;x\n007;2,5;y\nextra;0;z\n")
    found = clean("id,a / 007,1 / 8,2 / 7,4", metadata={"source": "m.csv", "id": "who"})
    assert found.labels == {
        "id": ["007", "8", "7"],
        "age": [2.5, None, 1.5],
        "a_metadata": ["y", None, "x"],
    }
    assert found.account.rows_without_metadata == 1
    (tmp_path / "m.csv").write_text("id,age\n7,1\n8,2\n7,3\n")
    with pytest.raises(EigenflowError, match=r"m.csv: The id '7' is repeated .*rows 1, 3"):
        clean("id,a / 8,2 / 7,4", metadata={"source": "m.csv"})


TABLE = "a,b c,kind,µ / 1,10,x,1 / 2,20,y,1 / 3,30,x,2 / 4,,z,2"


@pytest.mark.parametrize(
    "where, rows",
    [
        ("a >= 2 and kind != 'z'", "23"),
        ("1 < a <= 3", "23"),
        ('a > 3 | kind == "x"', "134"),
        ("kind not in ['y', 'z']", "13"),
        ("~missing(`b c`)", "123"),
        ("`b c` / a ** 2 > 4", "12"),
        ("µ == 2", "34"),
    ],
)
def test_where(clean, where, rows):
    found = clean(TABLE, where=where, missing="mean")
    assert (found.labels["row"], found.account.dropped_rows) == (list(rows), 4 - len(rows))


def test_derive_and_transform(clean):
    found = clean(
        TABLE,
        derive={"twice": "2 * a", "is_x": "kind == 'x'", "more": "twice + 1"},
        columns=["is_x", "more"],
        transform="log1p",
    )
    np.testing.assert_allclose(found.numbers, np.log1p([[1, 3], [0, 5], [1, 7], [0, 9]]))


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('touch ran')",
        "a.real",
        "open('ran', 'w')",
        "[a for a in b]",
        "(lambda: 1)()",
        "a = 1",
        "a + 1",
        "kind > 1",
        "(" * 5000,
    ],
)
def test_expressions_cannot_run_code(clean, tmp_path, text):
    with pytest.raises(EigenflowError, match="`where` cannot use"):
        clean(TABLE, where=text)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"missing": "error"}, r"1 missing value: b c \(1\)(.|\n)*missing: iterative"),
        ({"derive": {"r": "1 / (a - 2)"}}, "row 2: the derived column 'r' is inf"),
        ({"derive": {"r": "a - 1"}, "transform": "log"}, "row 1, column 'r': 0 has no log"),
        ({"where": "a > 9"}, "0 rows.*`where` dropped 4"),
        ({"columns": ["a", "kind"]}, "row 1 .*column 'kind': 'x'"),
        ({"target": "kind", "target_type": "number"}, "'x' is not a finite number"),
        ({"id": "b c"}, "row 4: The id 'b c' is empty"),
    ],
)
def test_refusals(clean, settings, words):
    with pytest.raises(EigenflowError, match=words):
        clean(TABLE, **settings)


def test_dropping_and_filling_are_reported(clean):
    dropped, filled = (clean(TABLE, missing=how) for how in ("drop_rows", "mean"))
    assert (
        dropped.account.dropped_rows,
        dropped.account.first_incomplete_ids,
        len(dropped.numbers),
    ) == (1, ["4"], 3)
    assert (filled.account.filled_cells, filled.numbers[3, 1]) == (1, 20)


@pytest.mark.parametrize(
    "values, kind",
    [
        ([0, 1, 2] * 10, "class"),
        (["a", "b"] * 15, "class"),
        (range(30), "number"),
        ([0.5, 1.5] * 15, "number"),
    ],
)
def test_target_type(tmp_path, values, kind):
    survey(30).assign(y=values).to_csv(tmp_path / "t.csv", index=False)
    assert bool(cleaned(tmp_path / "t.csv", target="y").table.classes) == (kind == "class")


def test_files_must_share_their_columns(tmp_path):
    survey(5).to_csv(tmp_path / "1.csv", index=False)
    survey(5).rename(columns=str.upper).to_csv(tmp_path / "2.csv", index=False)
    survey(5).drop(columns="c").to_csv(tmp_path / "3.csv", index=False)
    assert cleaned([tmp_path / "1.csv", tmp_path / "2.csv"]).numbers.shape == (10, 5)
    with pytest.raises(EigenflowError, match="3.csv lacks columns that 1.csv has: c"):
        cleaned([tmp_path / "1.csv", tmp_path / "3.csv"])


def test_a_total_row_is_not_analysed_as_a_sample(tmp_path):
    frame = survey(9).drop(columns="group")
    pd.concat([frame, frame.sum().to_frame().T.assign(id="Total")]).to_csv(
        tmp_path / "t.csv", index=False
    )
    with pytest.raises(EigenflowError, match="'Total'.*sum of all the others.*where"):
        cleaned(tmp_path / "t.csv")
    assert len(cleaned(tmp_path / "t.csv", where="id != 'Total'").numbers) == 9


def test_metadata_is_never_joined_by_position(clean, tmp_path):
    (tmp_path / "m.csv").write_text("patient,arm\n1,x\n2,y\n3,z\n")
    table, metadata = "patient,a / 3,1 / 3,4 / 1,2", {"source": "m.csv"}
    with pytest.raises(EigenflowError, match="keyed by 'patient'.*`id`"):
        clean(table, metadata=metadata)
    assert clean(table, metadata=metadata, id="patient").labels["arm"] == ["z", "z", "x"]


def test_none_among_recoded_answers_is_no_gap(clean):
    with pytest.raises(EigenflowError, match="'None' is not a finite number"):
        clean(
            "pain,a / Mild,1 / None,2 / Severe,4", recode={"Mild": 1, "Severe": 2}, missing="mean"
        )


def test_where_takes_booleans_and_any_letter_case(clean):
    found = clean("Age,ok / 1,True / 2,TRUE / 3,False / 4,true", where="age >= 2 and ok == True")
    assert found.labels["row"] == ["2", "4"]


def test_codes_in_one_file_are_not_numbers_in_another(tmp_path):
    (tmp_path / "1.csv").write_text("a,zip\n1,90210\n2,94305\n")
    (tmp_path / "2.csv").write_text("a,zip\n1,02139\n5,02140\n")
    with pytest.raises(EigenflowError, match="2.csv has zero-padded codes in 'zip'"):
        cleaned([tmp_path / "1.csv", tmp_path / "2.csv"])
