import shutil

import pytest
from playwright.sync_api import expect

from tests.pages.runs import install


@pytest.fixture
def people(library, trained):
    """Other tests open the library's newest run, and expect dates."""
    (run,) = install(library, trained("people"))
    yield
    shutil.rmtree(run.folder)


def test_from_what_is_missing_to_its_reasons_and_a_known_answer_switched_off(people, tab):
    page = tab.open("missing", run="people", entity="Person 2").page
    expect(page.locator(".reading").first).to_contain_text("This list is made from all your facts")
    tab.rows("missing").filter(has_text="Person 2 is a citizen of Land 2").first.click()
    expect(page.locator("h1").first).to_have_text("Why this answer?")
    assert "time" not in tab.settle().parameters
    expect(page.get_by_text("When", exact=True)).to_have_count(0)

    tab.open("explain", run="people", subject="Person 9", relation="plays")
    sport = tab.rows("known").first.inner_text()
    tab.rows("known").first.click()
    expect(page.locator(".reading").first).to_contain_text(f"{sport} is a known answer")
    tab.settle().button("Switch it off").click()
    expect(tab.rows("answers").first).to_contain_text(f"{sport} ✓")
    tab.settle().view("Look-alikes")
    assert len([node for node in tab.nodes("look-alikes") if node["group"] == "stop"]) > 1
