from playwright.sync_api import expect

from benchmarks.browser import serving
from tests.pages.runs import install


def test_from_the_list_to_a_what_if_a_past_window_and_the_page(new_tab, home, trained):
    install(home, trained("daily"))
    with serving(home) as address:
        tab = new_tab(address).open("outlook")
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
        expect(tab.rows("likeliest").first).to_contain_text("✓")
        assert tab.settle().parameters["origin"] == "2024-01-26" and "without" not in tab.parameters
        tab.page.goto("about:blank")  # or it would report the loss of its server
