from playwright.sync_api import expect

from benchmarks.browser import serving
from core.runs.library import list_runs

POINTS = "chart => chart.data?.[0].y.filter(value => value !== null).length ?? 0"


def test_from_an_empty_install_to_a_path(new_tab, home, tmp_path):
    with serving(home, CHRONOPATH_DATA=str(tmp_path / "no-data")) as address:
        tab = new_tab(address).open()
        page = tab.page
        expect(page.get_by_test_id("stMain").get_by_role("button")).to_have_count(1)
        tab.button("Train the demo").dblclick()

        def wait_for_points(more_than):
            chart = tab.part("validation").locator(".chart")
            page.wait_for_function(f"([chart, n]) => ({POINTS})(chart) > n", arg=[chart.element_handle(), more_than])
            return chart

        wait_for_points(0)
        page.reload()  # loses nothing
        chart = wait_for_points(1)
        expect(page.get_by_text("left")).to_be_visible()

        # New points arrive in the same element, and the reader's zoom stays.
        box = chart.locator(".nsewdrag").bounding_box()
        page.mouse.move(box["x"] + 20, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + 150, box["y"] + box["height"] / 2, steps=4)
        page.mouse.up()
        page.wait_for_function("chart => chart.layout.xaxis.range[1] < 4", arg=chart.element_handle())
        zoom = chart.evaluate("chart => (chart.marked = true, chart.layout.xaxis.range)")
        wait_for_points(chart.evaluate(POINTS))
        assert chart.evaluate("chart => chart.marked && chart.layout.xaxis.range") == zoom

        tab.button("See why it answers").click(timeout=300_000)
        expect(tab.rows("answers").first).to_be_visible()
        assert [run.status() for run in list_runs()] == ["finished"]
        tab.settle().click_node("paths", "lane 1 note -1")
        expect(page.locator(".reading").first).to_contain_text("this path gives")
        assert tab.parameters["path"] == "1"

        # A benchmark that is not on disk shows its terms, and fetches nothing unasked.
        tab.open("data", data="icews14")
        expect(page.get_by_text("research and educational purposes only")).to_be_visible()
        expect(tab.button("Download")).to_be_visible()
        assert not (tmp_path / "no-data").exists()
        page.goto("about:blank")  # or it would call the server that is about to stop
