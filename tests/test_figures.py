"""Figures to a user's own choice: their options, style and files."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from PIL import Image
from support import factor_table

from eigenflow import EigenflowError, analyze, load
from eigenflow.settings.checking import check_config
from eigenflow.settings.document import parse_config


def trial(rows=60):
    table = pd.DataFrame(factor_table(0, rows, 6, 3)).add_prefix("x")
    return table.assign(
        id=[f"s{row}" for row in range(rows)],
        dose=np.resize(["low", "mid", "high"], rows),
        site=np.resize(["east", "west"], rows),
        age=table.x0 * 3 + 40,
    )


@pytest.fixture(scope="module")
def analysis():
    return analyze(trial(), labels="age", components=3)


def texts_in(figure):
    return {text.get_text() for text in figure.findobj(mpl.text.Text)}


@pytest.mark.parametrize("kind", ["scores", "biplot"])
def test_chosen_components_colours_shapes_and_names_in_the_callers_axes(analysis, kind):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    options = {"x": "PC2", "y": "pc3", "color": "dose", "shape": "site", "names": True}
    assert analysis.figure(kind, ax=right, **options) is figure and not left.has_data()
    east = analysis.scores.query("site == 'east'")[["PC2", "PC3"]].to_numpy()
    np.testing.assert_allclose(np.sort(right.collections[0].get_offsets(), 0), np.sort(east, 0))
    assert len(np.unique(right.collections[0].get_facecolors(), axis=0)) == 3
    assert {*trial().id, "low", "mid", "high", "east", "west"} <= texts_in(figure)


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_an_ellipse_holds_its_stated_share(level):
    analysis = analyze(trial(4000), labels="age", components=2)
    axes = analysis.figure("scores", color="site", ellipse=level).axes[0]
    east = axes.transData.transform(analysis.scores.query("site == 'east'")[["PC1", "PC2"]])
    assert axes.findobj(Ellipse)[0].contains_points(east, 0).mean() == pytest.approx(
        level, abs=0.03
    )
    assert f"{level:.0%} ellipse" in texts_in(axes.figure)


def test_a_numeric_labels_arrow_is_its_correlations(analysis):
    axes = analysis.figure("biplot", arrows=["x1", "age"]).axes[0]
    arrows = axes.collections[-1]
    column, label = np.column_stack([arrows.U, arrows.V])
    expected = (
        analysis.associations.loc["age", ["PC1", "PC2"]] / analysis.correlations.loc["x1"][:2]
    )
    np.testing.assert_allclose(label / column, expected.astype(float))
    assert "age" in texts_in(analysis.figure("biplot"))


def test_the_callers_style_counts_but_not_in_results(analysis, tmp_path):
    with mpl.rc_context({"font.family": "serif", "font.size": 20}):
        figure = analysis.figure("biplot", size=(9, 8), dpi=50)
        analysis.save(tmp_path)
        assert mpl.rcParams["axes.spines.top"]
    assert figure.axes[0].xaxis.label.get_fontfamily() == ["serif"]
    assert min(text.get_fontsize() for text in figure.axes[0].texts) > 15
    assert figure.bbox.size.tolist() == [450, 400]
    assert "font-family: 'DejaVu Serif'" not in (tmp_path / "figures/scree.svg").read_text()


def test_style_size_dpi_and_formats_reach_every_file_and_outlive_the_style_file(tmp_path):
    (style := tmp_path / "paper.mplstyle").write_text(
        "font.family: serif\naxes.prop_cycle: cycler(color=['red', 'green'])\n"
    )
    figures = {"style": str(style), "size": [5, 4], "dpi": 300, "formats": ["pdf", "tiff"]}
    figures["plots"] = {"mine": {"kind": "biplot", "color": "dose"}}
    report = analyze(trial(), figures=figures).save(tmp_path / "out")
    style.unlink()
    saved = load(report.parent)
    for name in saved.figures:
        assert Image.open(report.parent / f"figures/{name}.png").size == (1500, 1200)
        assert (report.parent / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    axes = saved.figure("mine").axes[0]
    assert axes.xaxis.label.get_fontfamily() == ["serif"]
    assert axes.get_legend().legend_handles[1].get_color() == "#FF0000"
    page = report.read_text("utf-8")
    assert str(tmp_path) not in page and "the figure is only in" not in page


def test_a_config_keeps_ids_as_written():
    plot = "{x: 2, names: [01, no], ellipse: 0.9, size: [4, 3]}"
    text = f"datasets: [{{name: a, source: a.csv, figures: {{plots: {{size: {plot}}}}}}}]"
    own = check_config(parse_config(text, "it"))[0].figures.plots["size"]
    assert (own.x, own.names, own.ellipse, own.size) == ("2", ["01", "no"], 0.9, [4, 3])


@pytest.mark.parametrize(
    "name, options, words",
    [
        ("scores", {"y": "PC5"}, "Set `components`"),
        ("scores", {"colour": "dose"}, "color"),
        ("scores", {"color": "x1"}, "List it under `labels`"),
        ("scores", {"shape": "age"}, "too many values"),
        ("scores", {"ellipse": 95}, "between 0 and 1"),
        ("scores", {"names": ["nobody"]}, "no id"),
        ("biplot", {"arrows": "dose"}, "is text"),
        ("scree", {"color": "dose"}, "takes no `color`"),
        ("scree", {"style": "gplot"}, "ggplot"),
        ("scree", {"style": {"font.sise": 3}}, "font.sise"),
        ("loadings", {"ax": Figure().subplots()}, "panels"),
    ],
)
def test_a_wrong_option_is_named(analysis, name, options, words):
    with pytest.raises(EigenflowError, match=words):
        analysis.figure(name, **options)


def test_the_control_chart_keeps_every_alarm_along_time(tmp_path):
    table = pd.DataFrame(factor_table(0, 12_000, 6, 2)).add_prefix("x")
    table["day"] = pd.date_range("1990-01-01", periods=len(table)).strftime("%d/%m/%Y")
    table[2000:].sample(frac=1, random_state=0).to_csv(tmp_path / "later.csv", index=False)
    analysis = analyze(table[:2000], project=tmp_path / "later.csv")
    flagged = analysis.projected["later"].query("outlier")
    days = mpl.dates.date2num(pd.to_datetime(flagged.reset_index().day, dayfirst=True))
    for own in (analysis, load(analysis.save(tmp_path / "out").parent)):
        axes = own.figure("control_later").axes[0]
        x, y = np.vstack([points.get_offsets() for points in axes.collections]).T
        assert len(x) < 3000 and sorted(x[y > 1]) == sorted(days) and axes.get_xlabel() == "day"


def test_terms_give_curves_in_their_order():
    terms = ["1 Mo", "3 Mo", "6 Mo", "1 Yr", "2 Yr", "10 Yr", "30 Yr"]
    analysis = analyze(pd.DataFrame(factor_table(0, 50, 7, 2), columns=sorted(terms)))
    axes = analysis.figure("loadings").axes
    assert [tick.get_text() for tick in axes[-1].get_xticklabels()] == terms
    np.testing.assert_allclose(axes[0].lines[-1].get_ydata(), analysis.correlations.PC1[terms])


def test_the_table_for_a_paper_is_sorted_rounded_and_blank():
    analysis = analyze(factor_table(0, 200, 12, 3), rotation="varimax", components=3)
    table, loadings = analysis.loadings_table, analysis.rotated_loadings
    pd.testing.assert_frame_equal(
        table.iloc[:, :3],
        loadings.iloc[:, :3].where(loadings.abs() >= 0.3).round(2).loc[table.index],
    )
    sizes = loadings.iloc[:, :3].abs().loc[table.index]
    order = list(
        zip(sizes.max(axis=1) < 0.3, sizes.idxmax(axis=1), -sizes.max(axis=1), strict=True)
    )
    assert order == sorted(order)


def test_a_rare_value_is_drawn_from_a_large_table():
    table = trial(200_000).drop(columns="id").assign(kind="usual")
    table.loc[[5, 70_000, 199_000], "kind"] = "fraud"
    figure = analyze(table, labels="age").figure("scores", color="kind")
    assert "fraud" in texts_in(figure) and len(figure.axes[0].collections[0].get_offsets()) == 3


def test_the_legend_shows_each_value_with_the_marker_that_its_rows_have():
    towns = [f"town {n:02}" for n in range(14)]
    table = trial(280).assign(town=np.resize(towns, 280))
    # Chosen colours name towns that the markers gather as "others".
    colors = dict.fromkeys(towns[-3:], "red")
    analysis = analyze(table, components=2, figures={"colors": colors})
    legend = analysis.figure("scores", color="town", shape="town").axes[0].get_legend()
    entries = [(key.get_label(), key.get_marker()) for key in legend.legend_handles]
    assert ("town 13", "o") in entries
    assert ("town 01", "^") in entries and ("5 others", ">") in entries
