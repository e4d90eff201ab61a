from playwright.sync_api import expect

from core.data.demo import PLANTED
from core.report.words import when
from pages.learn.cases import cases


def test_each_step_has_something_to_try(tab, demo):
    page = tab.open("learn").page
    reading = page.locator(".reading").first

    def slide(key):
        page.get_by_role("slider").focus()
        page.keyboard.press(key)

    def go_on():
        tab.settle().button("Next").click()
        tab.settle()

    slide("ArrowRight")
    expect(reading).to_contain_text("Snapshot 3 brings")
    go_on()
    right = demo.entities[cases(demo, PLANTED[0])[0].answer]
    tab.click_node("clues", next(node["id"] for node in tab.nodes("clues") if node.get("title") == right))
    expect(reading).to_contain_text("Right")
    go_on()
    for clue in cases(demo, PLANTED[3])[0].clues:
        move = (
            tab.rows("moves").filter(has_text=demo.relations[clue.relation // 2]).filter(has_text=when(demo, clue.time))
        )
        move.filter(has_text=demo.entities[clue.target]).click()
        expect(reading).to_contain_text(f"You stand at {demo.entities[clue.target]}")
    expect(reading).to_contain_text("right answer")
    go_on()
    slide("Home")
    expect(reading).to_contain_text("within 1 day")
    go_on()
    page.get_by_text("trained on it").click()
    expect(reading).to_contain_text("A right answer")
    go_on()
    page.get_by_role("radio", name="3", exact=True).click()
    expect(reading).to_contain_text("On test set 3")
    go_on()
    same_day = tab.rows("sight").filter(has_text="same day").first
    expect(same_day).to_contain_text("✓")
    page.get_by_test_id("stRadio").get_by_text("forecast").click()
    expect(same_day).to_contain_text("✗")
    go_on()
    expect(reading).to_contain_text("Untrained, ")
    page.get_by_test_id("stRadio").get_by_text("fine-tuned").click()
    expect(reading).to_contain_text("fine-tuned, ")
    expect(tab.part("lesson values")).to_contain_text("Q-value")


def test_a_window_too_narrow_for_any_move_can_be_widened_again(tab):
    page = tab.open("learn", step=3).page
    page.get_by_role("slider").press("Home")
    expect(page.get_by_text("no walk reaches a right answer")).to_be_visible()
    tab.settle().page.get_by_role("slider").press("End")
    expect(tab.rows("moves").first).to_be_visible()
    expect(page.get_by_text("no walk reaches a right answer")).to_have_count(0)


def test_labels_can_be_read_on_a_projector(tab):
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    for step in (2, 4, 5):
        graph = tab.open("learn", step=step).page.locator(".graph").first
        expect(graph.locator("canvas")).to_be_visible()
        assert 13 * graph.evaluate("graph => graph.network.getScale()") >= 11  # the smallest are 13 px, unscaled
