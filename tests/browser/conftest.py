import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS, Tab, chromium, serving
from tests.pages.runs import RECIPES, install, trained
from tests.support import lacking

__all__ = ["trained"]


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        lacking("chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS // 2)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def library(tmp_path_factory, trained):
    """The home of the app that most tests share. A test that changes a run makes its own copy there."""
    home = tmp_path_factory.mktemp("library")
    install(home, *map(trained, RECIPES))
    return home


@pytest.fixture(scope="session")
def address(library):
    with serving(library) as served:
        yield served


@pytest.fixture
def new_tab(browser):
    """Whatever a test does, no request may leave the machine, no script may fail and the console may show no error."""
    tabs = []

    def make(address, **options):
        tabs.append(Tab(browser, address, **options))
        return tabs[-1]

    yield make
    for tab in tabs:
        crashes = tab.page.get_by_test_id("stException").all_inner_texts()
        tab.page.close()
        assert {urlsplit(url).hostname for url in tab.requests} <= {"127.0.0.1", None}
        assert tab.errors + crashes == []


@pytest.fixture
def tab(new_tab, address):
    return new_tab(address)
