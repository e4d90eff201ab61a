import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from core.data.demo import PLANTED
from core.tasks.ranking.predictor import Predictor
from pages.explain.scene import query_address
from pages.learn.cases import cases

SELECTED = "[aria-selected=true]"


@pytest.fixture(scope="module")
def asked(trained, demo):
    """A query with paths to several answers: its address, and what the core says of it."""
    predictor = Predictor(trained("walker"))
    predictions = (predictor.predict(case.query) for case in cases(demo, PLANTED[0]))
    prediction = next(each for each in predictions if all(answer.paths for answer in each.answers[:3]))
    return {"run": "walker"} | query_address(demo, prediction.query), prediction


def test_a_selection_shows_in_every_view_and_survives_a_cold_link(tab, new_tab, address, asked, demo):
    link, prediction = asked
    reading, second = tab.open("explain", **link).page.locator(".reading").first, prediction.answers[1]
    for row, answer in zip(tab.rows("answers").all_inner_texts()[:8], prediction.answers, strict=False):
        assert demo.entities[answer.entity] in row
    boxes = [node["box"] for node in tab.nodes("paths") if node["group"] != "port"]
    for one, other in combinations(boxes, 2):
        wide = min(one["right"], other["right"]) - max(one["left"], other["left"])
        high = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(wide, high) <= 0

    tab.rows("answers").nth(1).click()
    expect(reading).to_contain_text(f"{demo.entities[second.entity]} is ranked 2")
    tab.rows("path rows").first.click()
    expect(reading).to_contain_text("this path gives")
    lit = [node for node in tab.settle().nodes("paths") if node.get("lit") and node["group"] == "label"]
    assert len(lit) == len(second.paths[0].edges)
    tab.click_node("paths", lit[0]["id"].replace("label 0", "note 1"))
    expect(reading).to_contain_text(f"confidence {second.paths[0].rule.confidence:.2f} (")
    tab.settle().click_node("paths", lit[0]["id"])
    expect(reading).to_contain_text("paths through it give")
    sentence, fact = reading.inner_text(), second.paths[0].edges[0].fact
    tab.view("Timeline")
    expect(tab.part("timeline rows").locator(SELECTED).first).to_contain_text(demo.label(fact.time))

    other = new_tab(address, theme="dark").open("explain", **tab.parameters)
    expect(other.page.locator(".reading").first).to_have_text(sentence)
    other.rows("answers").first.click()
    expect(other.page.locator(".reading").first).to_contain_text("is ranked 1")
    expect(tab.view("Paths").page.locator(".reading").first).to_have_text(sentence)  # two tabs keep apart

    tab.click_node("paths", "start")
    expect(reading).to_contain_text(f"about {link['subject']}")
    neighbour = next(node for node in tab.settle().nodes("history") if node["group"] == "end")
    tab.click_node("history", neighbour["id"])
    expect(reading).to_contain_text(f"about {neighbour['title']}")
    tab.button("Undo").click()
    expect(reading).to_contain_text(f"about {link['subject']}")
    tab.settle().button("Undo").click()
    expect(reading).to_have_text(sentence)
    tab.page.go_back()
    expect(reading).to_contain_text(f"about {link['subject']}")


def test_searching_examples_and_why_not(tab, asked, demo):
    link, prediction = asked
    reading = tab.open("explain", **link).page.locator(".reading").first
    stranger = demo.entities[next(n for n in range(50) if all(n != each.entity for each in prediction.answers))]
    misspelt = stranger.upper()[:3] + stranger[4:]
    tab.search("Why not…", misspelt).filter(has_text=stranger).click()
    expect(reading).to_contain_text(f"{stranger} is ranked")

    tab.search("Subject", stranger.lower())
    tab.page.keyboard.press("Enter")
    expect(tab.page).to_have_url(re.compile(f"subject={stranger}"))
    tab.settle().button("Whom?").click()
    expect(tab.page.get_by_role("combobox", name="Object")).to_have_value(stranger)

    tab.button("Examples").click()
    miss = tab.rows("starters").filter(has_text="Confident misses").first
    recorded = miss.locator("td").last.inner_text()
    miss.click()
    expect(tab.rows("answers").filter(has_text=f"{recorded} ✓")).to_be_visible()
    expect(tab.rows("answers").first).not_to_contain_text("✓")

    tab.open("explain", **link | {"time": "2030-07-09"})
    expect(tab.page.locator(".note").first).to_contain_text("10 days after the last fact")


def test_what_if_moves_the_ranks_and_stores_nothing(tab, asked, library, demo):
    link, prediction = asked
    files = {path: path.stat().st_mtime_ns for path in (library / "runs" / "walker").rglob("*.safetensors")}
    answers = tab.open("explain", **link, view="What if").part("answers")
    before = answers.inner_text()
    tab.rows("switches").first.click()
    expect(tab.page.locator(".note").first).to_contain_text("1 fact switched off")
    expect(answers).not_to_have_text(before, use_inner_text=True)
    tab.rows("switches").filter(has_text="off").click()
    expect(answers).to_have_text(before, use_inner_text=True)
    tab.settle().view("Paths").rows("path rows").first.click()
    tab.button("Switch it off").click()
    expect(answers).not_to_have_text(before, use_inner_text=True)
    tab.button("Restore the facts").click()
    expect(answers).to_have_text(before, use_inner_text=True)
    tab.settle().view("What if")

    stranger = demo.entities[next(n for n in range(50) if all(n != each.entity for each in prediction.answers))]
    tab.search("Its object", stranger).first.click()
    tab.settle().search("Its relation", "envoy").first.click()
    tab.settle().button("Add").click()
    expect(tab.page.locator(".note").first).to_contain_text("1 fact added")
    expect(tab.rows("answers").filter(has_text=stranger)).to_contain_text("▲")
    assert files == {path: path.stat().st_mtime_ns for path in files}


def test_stepping_through_the_search_and_asking_other_models(tab, asked):
    link, _ = asked
    tab.open("explain", **link, view="Search")
    for heading in ("Displacement", "λ", "Kept by the beam"):
        expect(tab.part("actions")).to_contain_text(heading)
    expect(tab.rows("beam")).to_have_count(1)
    move = tab.rows("actions").filter(has_text="✓").filter(has_not_text="Wait").first
    crossed = move.locator("td").first.inner_text()
    move.click()
    expect(tab.part("beam").locator(SELECTED)).to_contain_text(crossed)

    expect(tab.view("Snapshots").rows("snapshot rows")).to_have_count(6)
    tab.rows("snapshot rows").first.click()
    expect(tab.page.locator(".note").first).to_contain_text("after snapshot 1")
    tab.settle().view("Two runs")
    expect(tab.page.get_by_text("baseline: recurrency, completion protocol")).to_be_visible()
    expect(tab.rows("right answers").first).to_be_visible()


def test_pictures_follow_a_change_of_theme(tab, asked):
    ink = "graph => graph.network.body.nodes['lane 0 label 0'].options.font.color"
    graph = tab.open("explain", **asked[0]).part("paths").locator(".graph")
    light = graph.evaluate(ink)
    tab.page.get_by_test_id("stMainMenuButton").click()
    tab.page.get_by_role("menuitemradio", name="Dark").click()
    tab.page.wait_for_function(f"([graph, light]) => ({ink})(graph) !== light", arg=[graph.element_handle(), light])
    assert graph.evaluate(ink) == "rgb(232, 236, 241)"
