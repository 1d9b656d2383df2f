"""The whole analysis from Python."""

import inspect
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from support import (
    configure,
    eigenflow,
    factor_table,
    python,
    result_bytes,
    snakemake,
    survey,
    textbook_pca,
)

from eigenflow import PCA, EigenflowError, analyze, load

NUMBERS = list("abcde")
PCS = ["PC1", "PC2"]


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(str),
        lambda frame: frame.assign(a=[Decimal(str(value)) for value in frame.a]),
        lambda frame: frame[NUMBERS].set_axis(range(5), axis=1),
        lambda frame: frame[NUMBERS].to_numpy(),
        lambda frame: frame[NUMBERS].to_numpy().tolist(),
        lambda frame: sparse.csc_matrix(frame[NUMBERS]),
    ],
)
def test_any_form_of_table_gives_the_textbook_answer(form):
    values, scores = textbook_pca(survey()[NUMBERS])
    analysis = analyze(form(survey()))
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, values)
    np.testing.assert_allclose(analysis.scores[PCS], scores[:, :2], atol=1e-10)
    np.testing.assert_allclose(analysis.project(form(survey()[:3]))[PCS], scores[:3, :2])


def test_a_frames_own_types_stay_labels():
    labels = {
        "grade": pd.Categorical(np.resize([3, 1, 2], 80), ordered=True),
        "day": pd.date_range("2026-01-01", periods=80, tz="+02:00"),
        "month": pd.period_range("2026-01", periods=80, freq="M"),
        "wait": pd.to_timedelta(np.arange(80) % 7, "h"),
        "flag": pd.array(np.resize([True, False, None], 80), "boolean"),
        "zip": np.resize(["90210", "94305"], 80),
        "mixed": pd.Series(np.resize(np.array(["x", 1.5, None, "y"], object), 80)),
        "band": pd.cut(np.arange(80), 3),
    }
    frame = survey().drop(columns=["id", "group"]).assign(**labels)
    analysis = analyze(frame)
    assert analysis.eigenvectors.index.tolist() == NUMBERS
    pd.testing.assert_frame_equal(analysis.scores[list(labels)], frame[list(labels)])
    assert analysis.associations.measure["grade"] == "eta2"


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(80),
        pd.Index(np.arange(80)[::-1]),
        pd.Index(np.arange(80) // 2, name="pair"),
        pd.date_range("2026-01-01", periods=80, name="day"),
        pd.MultiIndex.from_product([["x", "y"], range(40)], names=["site", "plot"]),
    ],
)
def test_results_join_back_onto_the_frame(index):
    frame = survey().drop(columns="id").set_axis(index)
    frame.iloc[7, 1] = np.nan
    analysis = analyze(frame, where="a > 19.5", missing="drop_rows", target="group")
    kept = frame[(frame.a > 19.5) & frame.b.notna()]
    for table in (analysis.scores, analysis.diagnostics, analysis.selected, analysis.project(kept)):
        pd.testing.assert_index_equal(table.index, kept.index)
    np.testing.assert_allclose(analysis.scores[PCS], textbook_pca(kept[NUMBERS])[1][:, :2])


@pytest.mark.parametrize("first", [None, np.nan, pd.NaT])
def test_an_index_may_have_a_gap(first):
    frame = survey()[NUMBERS].set_axis([first, *survey().id[1:]])
    analysis = analyze(frame)
    assert analysis.scores.index.equals(frame.index) and len(analysis.project(frame)) == 80


@pytest.mark.parametrize("dtype", [">f8", ">i4", np.longdouble])
def test_rare_types_give_the_usual_scores(dtype):
    frame = (survey()[NUMBERS] * 100).round()
    odd = frame.assign(a=frame.a.to_numpy().astype(dtype), blob=b"\xff")
    expected = analyze(sparse.dok_array(frame.to_numpy())).scores
    np.testing.assert_allclose(analyze(odd).scores[PCS], expected[PCS], atol=1e-9)


def test_project_warns_of_what_it_made_up():
    analysis, new = analyze(survey(), categories="group"), survey()[:3]
    with pytest.warns(UserWarning, match=r"1 missing value was filled.* group=other \(3\)"):
        analysis.project(new.assign(group="other", a=[np.nan, 20, 20]))
    with warnings.catch_warnings(action="error"):
        analysis.project(new)


def test_a_stray_word_in_a_frames_numbers_is_named():
    frame = survey().astype({"b": object})
    frame.loc[4, "b"] = "n.d."
    with pytest.raises(EigenflowError, match="row 5, column 'b': 'n.d.'"):
        _ = analyze(frame).findings


def test_settings_are_checked_at_once_and_the_rest_waits():
    with pytest.raises(EigenflowError, match="unknown key 'compnents'. Did you mean 'components'"):
        analyze(survey(), compnents=2)
    frame = survey()
    analysis = analyze(frame, target="group", columns=frame.columns[1:4], components=np.int64(2))
    expected = textbook_pca(frame[list("abc")])[0]
    frame.loc[:, "a"] = 0.0
    assert "cleaned" not in vars(analysis._analysis)
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, expected)
    analysis.figure("scree")
    assert not {"dimension", "screening", "validation"} & set(vars(analysis._analysis))


def test_a_frame_never_touches_the_disk_or_the_notebooks_style():
    def use():
        analysis = analyze(survey(), target="group", missing="iterative", metadata=labels)
        return (
            analysis.summary,
            analysis.evaluation,
            analysis.project(survey()),
            analysis._repr_html_(),
        )

    labels, style, written = survey()[["id"]].assign(site="<b>"), dict(matplotlib.rcParams), []
    use()  # libraries may fill caches of their own
    watching = [True]

    def watch(event, details):
        writes = event == "open" and isinstance(details[1], str) and set(details[1]) & set("wax+")
        if watching and (writes or event in ("os.mkdir", "tempfile.mkstemp")):
            written.append(details)

    sys.addaudithook(watch)
    summary, *_, page = use()
    watching.clear()
    assert written == [] and dict(matplotlib.rcParams) == style
    assert summary["labels"] == ["group", "site"] and page.count("<img") == 3 and "80 rows" in page


def test_new_rows_come_cleaned_or_selected_for_a_model_downstream(tmp_path):
    frame = survey().assign(twice=lambda t: 2 * t.a)
    analysis = analyze(frame, target="group", transform="log1p", missing="mean", derive={"d2": "d"})
    new = frame[:3].drop(columns="group").assign(b=np.nan)
    cleaned, selected = (analysis.project(new, give) for give in ("cleaned", "selected"))
    np.testing.assert_allclose(cleaned.d2, np.log1p(new.d))
    np.testing.assert_allclose(cleaned.b, np.log1p(frame.b).mean())
    assert "d2" not in selected and list(selected) == analysis.summary["kept_columns"]
    analysis.save(tmp_path / "saved")
    new.to_csv(tmp_path / "new.csv", index=False)
    eigenflow(tmp_path, "project", "saved", "new.csv", "--give", "selected", "-o", "out.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out.parquet").set_index("id"), selected
    )
    unused = new.assign(when=pd.Period("2026-01"), thing=object(), z=1j)
    np.testing.assert_allclose(
        PCA.load(tmp_path / "saved").transform(unused), analysis.project(new)[PCS]
    )


@pytest.mark.slow
def test_save_writes_the_workflows_files_and_load_opens_either(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    survey().to_csv("t.csv", index=False)
    settings = {"target": "group", "project": "t.csv", "scores_csv": True}
    configure(tmp_path, {"source": "t.csv", **settings})
    snakemake(tmp_path)
    analysis = analyze("t.csv", name="x", **settings)
    analysis.save("own/results/x")
    assert result_bytes(tmp_path / "own") == result_bytes(tmp_path)
    (tmp_path / "t.csv").unlink()
    for folder in ("results/x", "own/results/x"):
        saved = load(folder)
        assert saved.summary == analysis.summary and saved.figures == analysis.figures
        assert all(saved.figure(name).axes for name in saved.figures)
        for stem in ("scores", "selection", "columns", "cos2"):
            pd.testing.assert_frame_equal(getattr(saved, stem), getattr(analysis, stem))
        pd.testing.assert_frame_equal(saved.project(survey()), analysis.projected["t"])


def test_save_replaces_an_earlier_analysis_and_nothing_else(tmp_path):
    analyze(survey(), target="group").save(tmp_path)
    (tmp_path / "notes.csv").write_text("mine")
    analyze(survey(40)).save(tmp_path)
    assert len(load(tmp_path).scores) == 40 and not list(tmp_path.rglob("relevance.*"))
    assert not hasattr(load(tmp_path), "selection") and (tmp_path / "notes.csv").exists()
    (tmp_path / "analysis.bin").unlink()  # as in a folder of the first release
    assert len(load(tmp_path).project(survey(3))) == 3
    with pytest.raises(EigenflowError, match="figures cannot be drawn again"):
        load(tmp_path).figure("scree")


def test_drawing_from_threads_leaves_the_callers_style():
    analysis = analyze(survey())
    with matplotlib.rc_context({"font.size": 23}), ThreadPoolExecutor(4) as pool:
        before = dict(matplotlib.rcParams)
        figures = list(pool.map(analysis.figure, ["scree", "scores", "loadings"] * 4))
        assert dict(matplotlib.rcParams) == before
    assert {figure.axes[0].xaxis.label.get_size() for figure in figures} == {23}


@pytest.mark.parametrize(
    "view",
    [
        lambda array: array,
        lambda array: pd.DataFrame(array, copy=False),
        lambda array: pl.from_numpy(array, orient="row"),
        lambda array: pl.from_numpy(array, orient="row").lazy(),
        lambda array: pd.DataFrame(
            {j: pd.arrays.ArrowExtensionArray(pa.array(own)) for j, own in enumerate(array.T)},
            copy=False,
        ),
    ],
)
def test_an_analysis_does_not_see_later_changes_to_a_shared_buffer(view):
    array = np.array(survey()[NUMBERS], order="F")
    expected, table = textbook_pca(array)[0], view(array)
    analysis = analyze(table)
    array[:, 0] = np.arange(80) % 7
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, expected)


@pytest.mark.parametrize("role", ["source", "metadata", "project"])
def test_a_file_that_changes_before_it_is_read_is_an_error(tmp_path, role):
    files = {key: tmp_path / f"{key}.csv" for key in ("source", "metadata", "project")}
    for key, path in files.items():
        survey()[["id", "group"] if key == "metadata" else ["id", *NUMBERS]].to_csv(
            path, index=False
        )
    analysis = analyze(files["source"], metadata=files["metadata"], project=files["project"])
    files[role].write_text(files[role].read_text().replace("s001", "t001"))
    with pytest.raises(EigenflowError, match=f"{role}.csv has changed since"):
        _ = analysis.summary


def test_a_rewritten_npy_file_changes_nothing_once_it_has_been_read(tmp_path):
    np.save(tmp_path / "t.npy", numbers := factor_table(0, 3000, 5, 2))
    code = (
        "import eigenflow, numpy as np\n"
        "analysis = eigenflow.analyze('t.npy')\n"
        "analysis.eigenvalues\n"
        "np.save('t.npy', np.ones((2, 2)))\n"
        "np.save('scores.npy', analysis.scores[['PC1', 'PC2']])"
    )
    python("-c", code, cwd=tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "scores.npy"), textbook_pca(numbers)[1][:, :2])


def test_a_loaded_analysis_never_mixes_with_a_later_one(tmp_path):
    analyze(survey()).save(tmp_path)
    loaded = load(tmp_path)
    analyze(survey(40, seed=1), target="group").save(tmp_path)
    assert len(loaded.project(survey())) == loaded.summary["rows"] == 80
    assert not hasattr(loaded, "selection") and loaded.figure("scores").axes
    with pytest.raises(EigenflowError, match="scores.parquet has changed since it was loaded"):
        _ = loaded.scores


def test_an_unknown_name_lists_the_tables_and_the_steps_stay_inside():
    analysis = analyze(survey())
    for name in ("loadings", "dimension", "certainty"):
        with pytest.raises(AttributeError, match=f"no `{name}`.* eigenvectors, correlations"):
            getattr(analysis, name)
    assert {"scores", "cos2", "save"} <= set(dir(analysis))
    assert list(inspect.signature(analysis.figure).parameters)[0] == "name"


@pytest.mark.parametrize("scale", [True, False])
def test_the_standardized_table_is_what_was_decomposed(scale):
    numbers = survey().set_index("id")[NUMBERS]
    analysis = analyze(survey().assign(same=3.5), scale=scale)
    expected = (numbers - numbers.mean()) / (numbers.std() if scale else 1)
    pd.testing.assert_frame_equal(analysis.standardized, expected)
    np.testing.assert_allclose(analysis.standardized.cov(), analysis.covariance)
