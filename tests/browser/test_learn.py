from playwright.sync_api import expect

from core.data.demo import PLANTED
from core.insight.lesson import cases
from core.insight.words import when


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
