import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ["EIGENFLOW_OFFLINE"] = "1"
for variable in ("EIGENFLOW_MIRROR", "EIGENFLOW_REFERENCE"):
    if os.environ.get(variable):
        os.environ[variable] = os.path.abspath(os.environ[variable])


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Open a report in the browser. A script's error in it fails the test."""
    pages, errors = [], []

    def open_page(report, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", errors.append)
        page.goto(report.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert errors == []
