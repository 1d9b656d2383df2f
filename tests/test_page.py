"""What a reader can ask of the report, in a browser; and figures that must not mislead."""

import base64
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, factor_table

from eigenflow import analyze
from eigenflow.base.names import short_names, text_width
from eigenflow.presenting.figures.catalogue import catalogue
from eigenflow.presenting.figures.extent import usual_range

TOPICS = ["price", "speed of delivery", "speed of checkout", "packaging", "support", "returns"]
QUESTIONS = [f"How satisfied were you last month with the {t} (from 1 to 10)" for t in TOPICS]


def people(rows=400):
    frame = pd.DataFrame(factor_table(0, rows, 6, 3, 0.3), columns=QUESTIONS)
    frame.insert(0, "id", [f"p{row}" for row in range(rows)])
    frame.iloc[7, 2] += 30
    labels = {f"tag {n}": np.resize(["u", "v"], rows) for n in range(14)}
    towns = np.resize([f"town {n}" for n in range(40)], rows)
    return frame.assign(
        name=[f"Zoë {row} of a rather long family name" for row in range(rows)],
        town=towns,
        **labels,
    )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    new = people()[100:].copy()
    new.iloc[200:, 3] += 25
    new.to_csv(folder / "later.csv", index=False)
    return analyze(people(), components=3, project=folder / "later.csv").save(folder / "x")


@pytest.mark.slow
def test_search_legend_and_links(opened, report):
    page = opened(report)
    assert page.locator("#colour option").count() == 17
    for query, count in [
        ("p12", 1),
        ("TOWN 3", 10),
        ("zoe 39", 11),
        ("p123 zoe", 1),
        ("nobody", 0),
    ]:
        page.fill("#search", query)
        assert page.evaluate("plot.data.at(-1).x.length") == count
    assert "No row matches" in page.inner_text("#found")
    page.select_option("#colour", label="town")
    page.locator("#legend button", has_text="town 39").click()
    lit = page.evaluate(
        "plot.data[0].text.filter((_, i) => plot.data[0].marker.color[i] != '#E4E4E4')"
    )
    assert len(lit) == 10 and all("town: town 39" in text and "PC2" in text for text in lit)
    first = page.locator("#unusual-rows tbody tr").first
    assert re.search(
        r"town: town 7.*delivery.* = .*deviations high; typical", first.inner_text(), re.S
    )
    first.get_by_role("link").click()
    assert page.inner_text("#chosen").startswith("p7 ·")


@pytest.mark.slow
def test_tables_sort_and_links_lead_somewhere(opened, report):
    page = opened(report)
    page.locator("#loadings th", has_text="PC2").click()
    values = list(map(float, page.locator("#loadings td:nth-child(4)").all_inner_texts()))
    assert len(values) == 6 and values == sorted(values, reverse=True)
    assert page.locator("#components li").count() == 3
    links = page.eval_on_selector_all(
        "a:not([href^='#'])", "all => all.map(a => a.getAttribute('href'))"
    )
    assert len(links) > 12 and all((report.parent / link).exists() for link in links)


@pytest.mark.slow
def test_new_rows_are_charted_and_explained(opened, report):
    page = opened(report)
    assert page.locator("#new img").count() == 1 and "have changed" in page.inner_text(".attention")
    assert "checkout" in page.locator("#new table").first.inner_text()


@pytest.mark.slow
def test_menus_and_plot_agree_after_back_and_forward(opened, report):
    page = opened(report)
    page.select_option("#x", "1")
    page.select_option("#y", "2")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#y") == "2"
    assert page.evaluate("plot.layout.yaxis.title.text").startswith("PC3")


@pytest.mark.slow
def test_print(opened, report):
    page = opened(report)
    page.emulate_media(media="print")
    style = "(node, name) => getComputedStyle(node)[name]"
    assert page.locator("#legend i").first.evaluate(style, "printColorAdjust") == "exact"
    assert page.locator("#explorer").evaluate(style, "breakInside") == "avoid"
    assert page.locator("h2").first.evaluate(style, "breakAfter") == "avoid"
    assert page.locator("pre").evaluate(style, "maxHeight") == "none"
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#plot .main-svg").first.bounding_box()["width"] == 640


@pytest.mark.slow
def test_on_a_phone(opened, report):
    page = opened(report, viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.locator("#plot").scroll_into_view_if_needed()
    area, before = page.locator("#plot").bounding_box(), page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
        points = [{"x": 200, "y": area["y"] + 300 - 20 * step}] if kind != "touchEnd" else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"scrollY > {before} + 50")
    page.evaluate("Plotly.Fx.hover('plot', [{curveNumber: 0, pointNumber: 0}])")
    label = page.locator("#plot .hovertext").bounding_box()
    assert label["x"] >= 0 and label["x"] + label["width"] <= 375
    page.locator(".enlarge").first.tap()
    assert page.locator("#enlarged img").bounding_box()["width"] > 900


@pytest.mark.slow
def test_the_saved_picture_has_a_legend(opened, report):
    page = opened(report)
    page.select_option("#colour", label="tag 3")
    page.evaluate("""() => {
        const save = Plotly.downloadImage;
        Plotly.downloadImage = (figure, options) => save(window.saved = figure, options);
    }""")
    with page.expect_download():
        page.locator("#plot [data-title^='Download']").click()
    assert page.evaluate("saved.layout.showlegend && saved.data.slice(-2).map(t => t.name)") == [
        "u",
        "v",
    ]


@pytest.mark.slow
def test_a_page_of_many_long_names_stays_small(tmp_path):
    names = [f"{'遺伝子<&>' * 30} {j}" for j in range(3000)]
    frame = pd.DataFrame(factor_table(0, 1500, 3000, 12), columns=names)
    frame = frame.assign(
        **{f"note {n}": [f"{'長' * 30}{r}" for r in range(1500)] for n in range(30)}
    )
    assert analyze(frame, target=names[0]).save(tmp_path).stat().st_size < 10_000_000


def test_other_scripts_reach_the_page_as_text(tmp_path):
    frame = pd.DataFrame(factor_table(0, 30, 4, 2), columns=["身長", "몸무게", "อายุ", "वज़न"])
    page = analyze(frame).save(tmp_path).read_text("utf-8")
    pictures = [
        base64.b64decode(code).decode()
        for code in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)', page)
    ]
    assert sum(all(name in picture for name in frame) for picture in pictures) >= 3


def texts_in(figure):
    return [text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text"))]


def caption_of(analysis, name):
    return next(entry.caption for entry in catalogue(analysis._analysis) if entry.name == name)


@pytest.mark.parametrize("name", ["loadings", "biplot", "correlations"])
def test_long_questions_keep_what_differs(name):
    text = " ".join(texts_in(analyze(people()).figure(name)))
    assert all(topic.split()[-1] in text for topic in TOPICS)


@given(st.lists(st.text("ab 長_", max_size=60), unique=True, max_size=8), st.integers(12, 30))
def test_short_names_stay_distinct_and_short(names, most):
    short = short_names(names, most)
    assert len(set(short)) == len(names) and all(text_width(name) <= 2 * most for name in short)


def test_rows_that_share_a_point_are_counted():
    table = np.vstack([np.zeros((147, 3)), factor_table(0, 100, 3, 2)])
    figure = analyze(table, components=2).figure("scores")
    areas = figure.axes[0].collections[0].get_sizes()
    assert "147 rows" in texts_in(figure) and areas.max() > 70 * areas.min()


def test_few_rows_are_named():
    assert (
        len(
            {f"p{row}" for row in range(30)}
            & set(texts_in(analyze(people()[10:40].set_index("id")).figure("scores")))
        )
        > 14
    )


def test_extreme_rows_and_values_do_not_squeeze_the_rest():
    frame = pd.DataFrame(factor_table(0, 3000, 4, 2)).add_prefix("x")
    frame.iloc[:15] *= 300
    frame["age"] = [1e6, np.nan, *np.linspace(20, 60, 2998)]
    analysis = analyze(frame, labels="age", components=2)
    axes, bar = analysis.figure("scores_by_age").axes
    assert np.ptp(axes.get_xlim()) < 2 * np.ptp(analysis.scores.PC1[15:])
    assert bar.get_ylim()[1] <= 60 and "missing" in texts_in(axes.figure)
    assert re.search("1[45] rows outside", caption_of(analysis, "scores_by_age"))


def test_a_small_group_stays_in_the_frame_and_strays_do_not():
    values = np.random.default_rng(0).normal(size=60_000)
    values[:600] += 12
    values[-15:] = 500
    assert usual_range(values) == (values.min(), values[:600].max())


def test_a_label_is_shown_on_the_component_that_it_tracks():
    frame = pd.DataFrame(factor_table(0, 300, 9, 4, 0.1)).add_prefix("x")
    frame["side"] = np.where(analyze(frame).scores.PC3 > 0, "up", "down")
    assert analyze(frame).figure("scores_by_side").axes[0].get_ylabel().startswith("PC3")


@pytest.mark.parametrize(
    "name, first, is_curve", [("{} nm", 900, True), ("{}", 2001, True), ("Q{}", 1, False)]
)
def test_ordered_columns_get_curves(name, first, is_curve):
    frame = pd.DataFrame(
        factor_table(0, 40, 12, 2), columns=[name.format(first + j) for j in range(12)]
    )
    axes = analyze(frame).figure("loadings").axes[0]
    assert any(len(line.get_xdata()) == 12 for line in axes.lines) == is_curve


def test_the_biplot_has_the_longest_arrow():
    analysis = analyze(ROOT / "data/mnist_sample.csv.gz", labels="label", components=2)
    longest = analysis.cos2.sum(axis=1).idxmax()
    assert longest in texts_in(analysis.figure("biplot"))


def test_one_dimension_has_no_q_and_names_both_its_columns():
    inches = np.random.default_rng(0).normal(70, 3, 50)
    analysis = analyze(pd.DataFrame({"inches": inches, "feet": inches / 12}), scale=False)
    assert analysis.figure("outliers").axes[0].get_ylabel() == "place in the table"
    assert "Q is zero" in caption_of(analysis, "outliers")
    assert "rises with inches and feet" in " ".join(analysis.findings)


def test_names_that_differ_in_two_places_keep_both():
    form = "How satisfied were you with the {} of everything that we did for you {} and since then"
    names = [form.format(a, b) for a in ("price", "speed") for b in ("today", "earlier")]
    assert short_names(names, 30)[1:3] == ["…price…earlier…", "…speed…today…"]
