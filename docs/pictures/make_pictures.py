"""Regenerates the README's pictures from the built examples: `make pictures`."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
RESULTS = HERE.parents[1] / "results"

if not (RESULTS / "votes").exists() or not (RESULTS / "mnist").exists():
    sys.exit("The pictures need the downloaded examples, votes and mnist.")
if not (chromium := shutil.which("chromium")):
    sys.exit("The picture of the report needs chromium on the PATH.")
shutil.copyfile(RESULTS / "votes/figures/scores_by_party.png", HERE / "votes.png")
shutil.copyfile(RESULTS / "mnist/figures/scores_by_label.png", HERE / "digits.png")
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium)
    page = browser.new_page(viewport={"width": 1300, "height": 1080})
    page.goto((RESULTS / "votes/report.html").as_uri())
    page.screenshot(path=HERE / "report.png")
