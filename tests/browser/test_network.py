"""The network to explore: on Explain, Paths and Data, and in an exported page."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from core.data.demo import PLANTED
from core.report.highlight import Highlight
from core.report.pictures.neighbours import EXPANSION
from core.report.pictures.page import explanation_page
from core.report.words import fact_words
from core.tasks.ranking.predictor import Predictor
from pages.explain.scene import query_address
from pages.learn.cases import cases
from pages.shared.fact_codes import fact_code

ON_SCREEN = "view.scene.nodes.map(({id}) => [id, view.network.canvasToDOM(view.network.getPosition(id))])"
FACTS = """view.scene.lines.filter(line => line.stroke === stroke).flatMap(line => line.members)
    .flatMap(link => link.times.slice(0, link.count).map(time => [link.from, link.label, link.to, time]))"""


class Drawn:
    """A page's network, worked by the mouse."""

    def __init__(self, page):
        self.page, self.root = page, page.locator(".network")
        self.status, self.slider = self.root.locator(".network-status"), self.root.get_by_role("slider")
        self.until("view?.scene")

    def read(self, script, stroke=None):
        return self.root.evaluate(f"({{view}}, stroke) => {script}", stroke)

    def until(self, script):
        self.page.wait_for_function(f"(_, view = document.querySelector('.network')?.view) => {script}")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=name != "Fit")

    def places(self):
        return {node: (round(at["x"]), round(at["y"])) for node, at in self.read(ON_SCREEN)}

    def facts(self, dataset, stroke):
        return {(s, dataset.relations.ids[r], o, time) for s, r, o, time in self.read(FACTS, stroke)}

    def point(self, x, y):
        self.root.scroll_into_view_if_needed()
        paper = self.root.locator("canvas").bounding_box()
        return paper["x"] + x, paper["y"] + y

    def drag(self, place, across, down):
        x, y = self.point(*place)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + across, y + down, steps=5)
        self.page.mouse.up()

    def expand(self, node):
        count = self.read("view.memory.expansions.length")
        self.root.get_by_role("combobox").select_option(str(node))
        self.button("Expand").click()
        self.until(f"view.memory.expansions.length > {count}")

    def drags_and_zooms(self, node):
        before = self.places()
        self.drag(before[node], 40, 30)
        after = self.places()
        assert after.pop(node) == pytest.approx((before[node][0] + 40, before[node][1] + 30), abs=12)
        assert after.items() <= before.items()
        self.drag((4, 4), 30, 20)
        panned = self.places()
        assert all(panned[each][0] - after[each][0] > 15 for each in after)
        scale = self.read("view.network.getScale()")
        self.page.mouse.wheel(0, -200)
        self.until(f"view.network.getScale() > {scale}")


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor(trained("walker"))


@pytest.fixture(scope="module")
def prediction(predictor, demo):
    """Its first answer has a path of several hops, and others have paths too."""
    queries = (case.query for rule in PLANTED for case in cases(demo, rule))
    rich = (each for each in map(predictor.predict, queries) if all(answer.paths for answer in each.answers[:4]))
    return next(each for each in rich if len(each.answers[0].paths[0].edges) > 1)


def explain(tab, demo, prediction, **more):
    return Drawn(
        tab.open("explain", run="walker", **query_address(demo, prediction.query), **more).view("Network").page
    )


def test_what_is_on_screen_keeps_its_place(tab, demo, prediction):
    drawn, subject = explain(tab, demo, prediction), prediction.query.subject
    drawn.drags_and_zooms(subject)
    before = drawn.places()
    tab.page.mouse.dblclick(*drawn.point(*before[subject]))
    expect(drawn.status).to_contain_text("Added the next")
    grown = drawn.places()
    assert before.items() < grown.items() and len(grown) <= len(before) + EXPANSION

    assert Drawn(tab.view("Paths").view("Network").page).places() == grown
    drawn.button("Undo").click()
    assert drawn.places() == before
    expect(drawn.button("Undo")).to_be_disabled()
    tab.rows("answers").nth(1).click()
    drawn.until(f"view.scene.nodes.some(node => node.lit && node.id === {prediction.answers[1].entity})")
    assert all(before[node] == place for node, place in drawn.places().items() if node in before)

    for _ in range(3):
        drawn.button("Zoom in").click()
        drawn.drag((4, 4), 150, 0)
    expect(drawn.button("Fit")).not_to_have_attribute("data-unseen", "")
    drawn.button("Fit").click()
    expect(drawn.button("Fit")).to_have_attribute("data-unseen", "")


def test_an_expansion_shows_what_the_query_can_see_and_the_slider_hides_later_facts(tab, demo, prediction):
    query, first = prediction.query, prediction.answers[0].paths[0].edges[0]
    seen = {tuple(fact) for fact in demo.view(demo.snapshot_at(query.time)).facts.tolist() if fact[3] <= query.time}
    drawn = explain(tab, demo, prediction, answer=demo.entities[prediction.answers[0].entity], path=1, edge=1)
    drawn.expand(query.subject)
    facts, before = drawn.facts(demo, "context"), drawn.places()
    assert facts <= seen and len(facts) > 3

    drawn.slider.fill(str(int(drawn.slider.get_attribute("max")) // 2))
    until = drawn.read("view.memory.until")
    expect(drawn.slider).to_have_attribute("aria-valuetext", f"up to {demo.label(until)}")
    assert drawn.facts(demo, "context") == {fact for fact in facts if fact[3] <= until} != facts
    assert drawn.places().items() <= before.items()

    tab.button("Switch it off").click()
    expect(drawn.button("Undo")).to_be_disabled()
    assert tab.settle().parameters["without"] == fact_code(first.fact) and not drawn.facts(demo, "context")
    while "All are drawn" not in drawn.status.inner_text():
        drawn.expand(query.subject)
    assert drawn.facts(demo, "context") <= seen - {first.fact}


def test_a_path_plays_hop_by_hop(tab, demo, prediction):
    drawn, edges = explain(tab, demo, prediction), prediction.answers[0].paths[0].edges
    told = [f"Hop {n} of {len(edges)}: {fact_words(demo, edge.fact)}" for n, edge in enumerate(edges, 1)]
    drawn.button("Next hop").click()
    expect(drawn.status).to_have_text(told[0])
    lit = "view.scene.lines.filter(line => line.lit).map(line => [line.from, line.to])"
    assert drawn.read(lit) == [[edges[0].fact.subject, edges[0].fact.object]]
    drawn.button("Play the path").click()
    expect(drawn.status).to_have_text(told[-1])
    expect(drawn.button("Play the path")).to_be_visible()
    assert set(map(tuple, drawn.read(lit))) == {(edge.fact.subject, edge.fact.object) for edge in edges}


def test_a_neighbourhood_grows_with_the_snapshots_and_its_names_never_collide(tab, demo):
    drawn = Drawn(tab.open("data", data="demo", entity=demo.entities[0], view="Network").page)
    whole = drawn.places()
    drawn.slider.fill("0")
    early = {(s, r, o, 0) for s, r, o, _ in demo.facts[demo.rows(0)].tolist() if 0 in (s, o) and {s, o} <= whole.keys()}
    assert drawn.facts(demo, "context") == early and drawn.places().items() < whole.items()
    drawn.button("Watch the facts arrive").click()
    expect(drawn.slider).to_have_attribute("aria-valuetext", f"up to snapshot {demo.snapshots}")
    assert drawn.places() == whole

    for node in list(whole)[:8]:
        drawn.expand(node)
    drawn.button("Fit").click()
    expect(drawn.button("Fit")).to_have_attribute("data-unseen", "")
    names = drawn.read("view.written.filter(box => box.node).map(({x, y, across, down}) => [x, y, across, down])")
    assert len(drawn.places()) > 60 and len(names) > 25
    for (x, y, across, down), (x2, y2, across2, down2) in combinations(names, 2):
        assert abs(x - x2) >= across + across2 or abs(y - y2) >= down + down2

    name = tab.rows("neighbours").first.locator("td").first.inner_text()
    tab.rows("neighbours").first.click()
    drawn.until(f"view.scene.nodes[0].id === {demo.entities.ids[name]} && !view.memory.expansions.length")


def test_on_paths_a_line_opens_its_rule_and_another_relation_keeps_the_pair(tab, trained):
    dataset, drawn = trained("static").dataset, Drawn(tab.open("paths", run="static").view("Network").page)
    asked = tab.parameters
    drawn.expand(dataset.entities.ids[asked["source"]])
    training = {tuple(fact) for fact in dataset.training_view(0).facts.tolist()}
    assert set() < drawn.facts(dataset, "context") | drawn.facts(dataset, "fact") <= training
    assert all(dataset.relations[fact[1]] != asked["relation"] for fact in drawn.facts(dataset, "context"))
    drawn.button("Undo").click()
    label = drawn.read("(({x, y}) => [x, y])(view.written.filter(box => box.line?.pick)[2])")
    tab.page.mouse.click(*drawn.point(*label))
    expect(tab.button("Open the rule")).to_be_visible()

    other = ({"thanks", "boycotts"} - {asked["relation"]}).pop()
    tab.settle().page.get_by_role("combobox", name="Relation").fill(other)
    tab.page.get_by_role("option", name=other).click()
    expect(tab.page.locator(".reading").first).to_contain_text(f"{asked['source']} {other} {asked['target']}")


def test_names_that_look_like_markup_stay_text(tab):
    asked = {"subject": "<b>x</b> 0", "relation": "<b>x</b>", "time": 29}
    drawn = Drawn(tab.open("explain", run="awkward", view="Network", **asked).page)
    drawn.button("Expand").click()
    expect(drawn.status).to_contain_text("<b>x</b> 0 has")
    x, y = drawn.point(*drawn.places()[drawn.read("view.memory.chosen")])
    tab.page.mouse.move(x, y, steps=3)
    expect(drawn.root.locator(".vis-tooltip")).to_contain_text("<b>x</b> 0")
    expect(drawn.root.locator("b")).to_have_count(0)


def test_in_an_export_everything_can_be_clicked_and_the_chosen_answer_stays(tab, predictor, demo, prediction, tmp_path):
    chosen, page = prediction.answers[3], tab.page
    html = explanation_page(predictor.run, prediction, Highlight(chosen))
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    reading, lanes, window = page.locator(".reading"), page.locator(".graph"), predictor.window
    expect(page.locator("body")).to_contain_text(prediction.condition)
    for row, answer in list(enumerate(prediction.answers))[::-1]:
        page.locator("#answers tbody tr").nth(row).click()
        expect(reading).to_have_text(Highlight(answer).reading(demo, prediction, window))
        nodes = lanes.evaluate("graph => graph.data.nodes")
        assert demo.entities[chosen.entity] in [node["title"] for node in nodes if node["group"] == "end"]
        for number, path_row in enumerate(page.locator("#paths tbody tr").all(), 1):
            path_row.dispatch_event("click")
            expect(reading).to_have_text(
                Highlight.on(prediction, answer.entity, number).reading(demo, prediction, window)
            )
    for pick in [node["pick"] for node in nodes if "answer" in (node.get("pick") or {})]:
        lanes.evaluate("(graph, pick) => graph.onPick(pick)", pick)
        expect(reading).to_have_text(Highlight.on(prediction, **pick).reading(demo, prediction, window))

    page.get_by_role("tab", name="Network").click()
    drawn = Drawn(page)
    drawn.drags_and_zooms(prediction.query.subject)
    drawn.button("Next hop").click()
    expect(drawn.status).to_contain_text("Hop 1 of")
    assert len(tab.requests) == 1
