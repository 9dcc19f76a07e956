import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from report_pages import Report


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a copy of the page alone in an empty folder."""
    opened = []

    def open_report(outdir, **options):
        opened.append(Report(browser, outdir, tmp_path / f"alone{len(opened)}", **options))
        return opened[-1]

    yield open_report
    for report in opened:
        report.close()
