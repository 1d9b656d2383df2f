"""The report's explorer on a table larger than its sample, in a browser."""

import re
import subprocess
import uuid
from shutil import which

import numpy as np
import pandas as pd
import pytest
from support import factor_table

from eigenflow import analyze
from eigenflow.analysis import row_index

pytestmark = pytest.mark.slow


def payments(rows):
    table = pd.DataFrame(factor_table(0, rows, 6, 3) * 1000).add_prefix("x")
    table = table.assign(id=np.arange(rows), shop=[f"shop {n % 40}" for n in range(rows)])
    table["kind"] = np.where(np.arange(rows) % 4, "card", "cash")
    table.loc[np.arange(5) * (rows // 5) + 1, "kind"] = "fraud"
    return table


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    analysis = analyze(payments(100_000), components=3)
    return analysis, analysis.save(tmp_path_factory.mktemp("large"))


def ranges(page):
    return page.evaluate("[plot.layout.xaxis.range, plot.layout.yaxis.range]")


def test_any_id_is_found_with_its_scores_and_labels(opened, large):
    analysis, report = large
    page = opened(report)
    for own in ["4242", "0", "99999", "20001"]:
        page.fill("#search", own)
        row = analysis.scores.iloc[int(own)]
        assert page.inner_text("#found").startswith("1 row matches")
        assert page.inner_text("#chosen").startswith(f"{own} ·")
        assert f"kind: {row.kind}" in page.inner_text("#chosen")
        ring = page.evaluate("[plot.data.at(-1).x[0], plot.data.at(-1).y[0]]")
        np.testing.assert_allclose(ring, [row.PC1, row.PC2], rtol=1e-3)
    page.fill("#search", "100000")
    assert page.inner_text("#found").startswith("No row matches")


def test_half_a_million_random_ids_fit_in_the_page(opened, tmp_path):
    rng = np.random.default_rng(0)
    ids = [f"é{uuid.UUID(bytes=rng.bytes(16))}" for _ in range(500_000)]
    report = analyze(payments(500_000).assign(id=ids), components="all").save(tmp_path)
    assert report.stat().st_size < 15_000_000
    page = opened(report)
    page.fill("#search", ids[123_456])
    assert page.inner_text("#chosen").startswith(ids[123_456])


def test_past_the_limit_a_longer_id_is_not_taken_for_the_typed_one(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(row_index, "MOST_ROWS", 10_000)
    page = opened(analyze(payments(20_000)).save(tmp_path))
    ids = page.evaluate("JSON.parse(document.getElementById('explorer-data').textContent).ids")
    page.fill("#search", next(own[:-1] for own in ids if len(own) == 4 and own[:-1] not in ids))
    assert "not in this page" in page.inner_text("#found") and not page.inner_text("#chosen")


def test_counts_are_the_tables_and_rare_values_are_drawn(opened, large):
    page = opened(large[1])
    page.select_option("#colour", label="kind")
    counts = page.eval_on_selector_all("#legend button", "all => all.map(b => b.dataset.count)")
    assert counts == ["74,995", "25,000", "5"]
    assert page.evaluate("plot.data[0].text.filter(text => text.includes('fraud')).length") == 5
    page.fill("#search", "CASH")
    assert page.inner_text("#found").startswith("25,000 rows have kind cash")


def test_reset_is_to_the_present_axes_and_a_pick_keeps_focus_and_zoom(opened, large):
    page = opened(large[1])
    page.select_option("#colour", label="kind")
    page.select_option("#x", "2")
    page.select_option("#y", "0")
    whole = ranges(page)
    page.locator("#plot [data-title='Zoom in']").click()
    zoomed = ranges(page)
    page.locator("#legend button").first.focus()
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.getAttribute('aria-pressed')") == "true"
    assert ranges(page) == zoomed != whole
    page.keyboard.press("Enter")
    page.locator("#plot [data-title='Reset axes']").click()
    assert ranges(page) == whole


def test_a_phone_offers_the_values_that_its_legend_hides(opened, large):
    page = opened(large[1], viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    page.select_option("#colour", label="shop")
    page.get_by_text("Show all 40 values").tap()
    assert page.evaluate("legend.scrollHeight <= legend.clientHeight + 1")


def test_an_arabic_name_leaves_its_equation_in_order(opened, tmp_path):
    table = pd.DataFrame(factor_table(0, 50, 3, 3), columns=["الطول", "الوزن", "x"])
    page = opened(analyze(table.assign(المجموع=table["الطول"] + 2 * table["الوزن"])).save(tmp_path))
    places = page.eval_on_selector_all(
        "#dependencies td bdi", "all => all.map(name => name.getBoundingClientRect().x)"
    )
    assert len(places) == 3 and places == sorted(places)


@pytest.mark.skipif(not which("pdftotext"), reason="needs poppler")
def test_a_printed_table_has_its_header_on_every_page(opened, tmp_path):
    table = pd.DataFrame(factor_table(0, 300, 95, 3)).add_prefix("item_")
    opened(analyze(table).save(tmp_path / "x")).pdf(path=tmp_path / "page.pdf")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    pages = [own for own in text.split("\f") if len(re.findall(r"item_\d+ +analysed", own)) > 3]
    assert len(pages) > 1 and all("Deviation" in own for own in pages)
