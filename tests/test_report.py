"""The figures and the page, with awkward names and shapes."""

import csv
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import configure, factor_table, result, snakemake, summary

from eigenflow import analyze

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)></script>"
COLUMNS = [MARKUP, "$x^{$", "_hidden", "=cmd|'/c calc'!A0", "a very long name " * 12, "^.*$"]
GROUPS = ["<b>bold</b>", "_under", "$5 & $6", "@SUM(1)"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    odd = pd.DataFrame(factor_table(0, 60, 6, 3, 0.2), columns=COLUMNS)
    odd.insert(0, "id", [f"=<i>{row}</i>" for row in range(60)])
    odd.assign(
        **{
            "<u>kind</u>": np.resize(GROUPS, 60),
            "PC1": "x",
            "^g.*$": np.resize(["u", "v", None], 60),
            "*": range(60),
        }
    ).to_csv(folder / "odd.csv", index=False)
    pd.DataFrame({"a": range(3, 13), "b": range(6, 26, 2)}).to_csv(folder / "line.csv", index=False)
    large = pd.DataFrame(factor_table(0, 150_000, 4, 2, 0.1)).add_prefix("x")
    large.loc[77_777] = [9, -9, 9, -9]
    large.assign(
        shop=[f"shop {n}" for n in rng.integers(100, size=len(large))], y=large.x0 + 1
    ).to_parquet(folder / "large.parquet")
    np.save(folder / "wide.npy", factor_table(0, 10, 20_000, 2))
    configure(
        folder,
        {
            "name": "odd & #1 100%",
            "source": str(folder / "odd.csv"),
            "target": "<u>kind</u>",
            "components": 3,
            "labels": "*",
            "scores_csv": True,
        },
        {"name": "line", "source": "line.csv"},
        {
            "name": "large",
            "source": "large.parquet",
            "target": "y",
            "figures": {"color_by": ["shop", "y"]},
        },
        {"name": "wide", "source": "wide.npy", "image": [100, 200]},
    )
    assert "Warning" not in snakemake(folder)
    return folder


@pytest.fixture
def visit(browser, built):
    """Opens a page, and afterwards checks that it caused no error, dialog or request."""
    page, troubles = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda r: r.is_navigation_request() or r.url.startswith("data:") or troubles.append(r.url),
    )

    def visit(path):
        page.goto((built / "results" / path).as_uri())
        return page

    yield visit
    page.close()
    assert troubles == []


def test_the_explorer_works_and_markup_stays_text(visit, built):
    page = visit("odd & #1 100%/report.html")
    scores = result(built, "scores.parquet", "odd & #1 100%").set_index("id")
    assert page.inner_text("h1") == "odd & #1 100%" and "<u>kind</u>" in page.inner_text(
        "#target h2"
    )
    assert page.locator("img:not([src^='data:']), u").count() == 0
    page.select_option("#colour", label="<u>kind</u>")
    assert sorted(page.locator("#legend span").all_inner_texts()) == sorted(GROUPS)
    page.select_option("#y", "2")
    np.testing.assert_allclose(
        sorted(page.evaluate("plot.data[0].y")), sorted(scores.PC3), rtol=1e-4
    )

    page.locator("#plot").scroll_into_view_if_needed()
    rightmost = page.evaluate("plot.data[0].x.indexOf(Math.max(...plot.data[0].x))")
    box = page.locator("#plot .point").nth(rightmost).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert (
        page.locator(".hovertext").text_content().startswith(f"{scores.PC1.idxmax()}<u>kind</u>: ")
    )

    whole = np.ptp(page.evaluate("plot.layout.xaxis.range"))
    area = page.locator("#plot").bounding_box()
    page.mouse.move(area["x"] + 200, area["y"] + 150)
    page.mouse.down()
    page.mouse.move(area["x"] + 400, area["y"] + 300, steps=4)
    page.mouse.up()
    page.wait_for_function("plot.layout.xaxis.autorange === false")
    assert np.ptp(page.evaluate("plot.layout.xaxis.range")) < whole / 2


@pytest.mark.parametrize("name", ["odd & #1 100%", "line", "large", "wide"])
def test_pages_are_small_and_fit_a_phone(visit, built, name):
    page = visit("index.html")
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_selector("#plot .point")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    size = {"line": "10 rows and 2", "large": "150,000 rows and 4", "wide": "10 rows and 20,000"}
    assert f"The table has {size.get(name, '60 rows and 6')} analysed" in page.inner_text(
        "#findings"
    )
    assert page.locator("#target").count() == bool(summary(built, name)["target"])
    text = (built / "results" / name / "report.html").read_text("utf-8")
    assert len(text.encode()) < 10_000_000 and str(built) not in text


def test_a_large_table_shows_a_fair_sample_and_finds_its_most_unusual_row(visit):
    page = visit("large/report.html")
    assert "of the 150,000 rows" in page.inner_text("#explorer")
    assert page.evaluate("plot.data[0].marker.symbol.filter(s => s == 'diamond').length") < 75
    assert page.locator("#legend span").count() == 100
    page.locator("#unusual-rows a").first.click()
    assert page.inner_text("#chosen").startswith("77778 ·")


def svg_text(path):
    return set(ElementTree.parse(path).getroot().itertext())


def test_names_in_figures_stay_text(built):
    figures = built / "results/odd & #1 100%/figures"
    assert set(GROUPS) <= svg_text(figures / "scores_by_u_kind_u.svg")
    assert {"$x^{$", "_hidden"} <= svg_text(figures / "biplot.svg")


def test_no_csv_cell_can_become_a_formula(built):
    for path in (built / "results/odd & #1 100%").glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text("utf-8").splitlines()) for cell in row]
        assert [cell for cell in cells if cell.startswith(("=", "@"))] == []
    assert result(built, "scores.csv", "odd & #1 100%").id[0] == "'=<i>0</i>"


def test_a_wide_table_says_that_its_rows_bound_the_rank(built):
    facts = summary(built, "wide")
    assert (facts["rank"], facts["redundant_columns"]) == (
        9,
        [],
    ) and "rows bound its rank" in facts["findings"][0]


@pytest.mark.parametrize("seed", range(5))
def test_biplot_names_never_overlap(seed):
    figure = analyze(factor_table(seed, 50, 30, 1 + seed % 2, 0.2), components=2).figure("biplot")
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 12 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
