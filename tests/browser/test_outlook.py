import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.pages.runs import install


@pytest.fixture
def run(library, trained):
    """In the shared app, for this test alone."""
    yield (installed := install(library, trained("daily"))[0])
    shutil.rmtree(installed.folder)


def test_from_the_list_to_a_what_if_the_page_and_a_past_window(run, tab):
    tab.open("outlook", run=run.name)
    reading = tab.page.locator(".reading")
    expect(reading).to_contain_text("<b>x</b> “&amp;” </script>")
    expect(tab.part("pair")).to_contain_text("&amp; →")
    second = tab.rows("likeliest").nth(1)
    second.click()
    expect(reading).to_contain_text(second.locator("td").first.inner_text())
    tab.settle().view("What if").rows("switches").first.click()
    expect(reading).to_contain_text("with the what-if")
    with tab.page.expect_download() as saved:
        tab.settle().button("Export").click()
    assert "had not happened" in saved.value.path().read_text(encoding="utf-8")
    tab.view("Track record").rows("windows").first.click()
    expect(tab.rows("likeliest").first).to_contain_text(re.compile("[✓✗]"))
    assert tab.settle().parameters["origin"] == "2024-01-26" and "without" not in tab.parameters
