"""Nothing that was chosen or typed is lost, and Back lands on a view that the user had."""

import re
from dataclasses import replace

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS, serving
from core.graph.clock import Clock
from core.runs.library import list_runs
from tests.browser.test_explain import asked
from tests.browser.test_own_data import upload
from tests.pages.runs import install
from tests.support import random_dataset, train

__all__ = ["asked"]
CUT_OFF = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.value ?? each.innerText)"


class SlowLine:
    """Holds back what the server says, as a busy browser does, while the browser goes on sending."""

    def __init__(self, page):
        self.page, self.held, self.sent = page, None, 0
        page.route_web_socket(re.compile("stream"), self._connect)

    def _connect(self, browser):
        self.browser, server = browser, browser.connect_to_server()

        def forward(message):
            self.sent += 1
            server.send(message)

        browser.on_message(forward)
        server.on_message(lambda message: browser.send(message) if self.held is None else self.held.append(message))

    def __enter__(self):
        self.held = []

    def __exit__(self, *_):
        while self.held:
            self.browser.send(self.held.pop(0))
        self.held = None

    def wait_until(self, done):
        for _ in range(PATIENCE_MS // 100):
            if done():
                return
            self.page.wait_for_timeout(100)
        pytest.fail("It did not happen")

    def wait_for_reruns(self, count):
        wanted = self.sent + count
        self.wait_until(lambda: self.sent >= wanted)


def box(tab, label):
    return tab.page.get_by_role("combobox", name=label, exact=True)


def choose(tab, label, option):
    box(tab, label).click()
    tab.page.get_by_role("option", name=option, exact=True).click()


def test_the_form_keeps_its_choices_in_a_slow_browser(new_tab, home, trained):
    install(home, trained("walker"))
    with serving(home) as address, FileLock(home / "queue.lock"):  # queued runs are live, and cost nothing
        tab = new_tab(address)
        page, line = tab.page, SlowLine(tab.page)
        tab.open("train", model="recurrency")
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        seed = page.get_by_role("spinbutton", name="Seed", exact=True)
        try:
            tab.button("Start training").click()
            expect(tab.button("Stop")).to_be_visible()
            seed.fill("7")
            with line:  # the live view's timer sends the address and the run that the browser last knew
                tab.button("Start training").click()
                line.wait_until(lambda: len(list_runs()) == 3)
                line.wait_for_reruns(3)
            expect(box(tab, "Run")).to_have_value("demo-recurrency-2")
            line.wait_for_reruns(2)
            assert tab.parameters == {"model": "recurrency", "run": "demo-recurrency-2"}
            assert [(run.config.model, run.config.seed) for run in list_runs()[:2]] == [
                ("recurrency", 7),
                ("recurrency", 0),
            ]
        finally:
            for run in list_runs()[:-1]:
                run.request_stop()

        choose(tab, "Run", "walker")
        expect(page.get_by_text("Finished: walker")).to_be_visible()
        tab.menu("Start").click()
        expect(page.locator("h1").first).to_have_text("Chronopath")
        tab.settle().menu("Train").click()
        expect(box(tab, "Model")).to_have_value("recurrency")
        expect(seed).to_have_value("7")
        page.goto("about:blank")  # or it would call the server that is about to stop


def test_what_is_typed_counts_however_the_box_is_left(tab, demo):
    first, second = demo.entities[:2]
    page = tab.open("explain", run="walker", subject=second, relation="raids", time="2030-06-01").page
    box(tab, "Subject").fill(first.lower())
    page.keyboard.press("Tab")
    expect(page).to_have_url(re.compile(f"subject={first}"))
    expect(box(tab.settle(), "Subject")).to_have_value(first)
    box(tab, "Subject").fill("half a na")
    page.locator("h1").first.click()
    expect(box(tab, "Subject")).to_have_value(first)

    tab.settle().page.get_by_test_id("stDateInputField").get_by_role("spinbutton").first.click()
    page.keyboard.type("20300520")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("time=2030-05-20"))

    tab.settle().view("What if")
    box(tab, "Its object").fill("Nowhere")
    tab.button("Add").click()
    expect(page.get_by_role("alert")).to_contain_text("There is no entity 'Nowhere'")
    box(tab, "Its object").fill(second)
    tab.button("Add").click()
    expect(tab.rows("switches").filter(has_text="added")).to_contain_text(f"{first} raids {second}")


def test_each_action_is_one_step_back(tab):
    page, views = tab.open("explain", run="baseline").page, []

    def step(action):
        views.append(tab.settle().page.url)
        action.click()
        expect(page).not_to_have_url(views[-1])

    expect(page).to_have_url(re.compile("relation="))  # filled in on arrival
    entries = page.evaluate("history.length")
    assert entries == 2  # a blank tab, and this
    box(tab, "Run").click()
    step(page.get_by_role("option", name="walker", exact=True))
    step(tab.menu("Rules"))  # which fills in the run
    step(tab.rows("occasions").first)  # a jump to Explain
    expect(tab.rows("answers").first).to_be_visible()
    step(page.get_by_role("tab", name="History"))
    step(tab.menu("Train"))
    step(tab.button("See why it answers"))  # which fills in a query
    expect(page).to_have_url(re.compile("relation="))
    assert tab.settle().page.evaluate("history.length") == entries + len(views)
    for view in reversed(views):
        page.go_back()
        assert tab.settle().page.url == view
        expect(box(tab, "Run")).to_have_value(tab.parameters["run"])
        if "/explain" in view:
            expect(page.get_by_role("tab", selected=True)).to_have_text(tab.parameters.get("view", "Paths"))


def test_many_queries_keep_their_file_and_follow_the_header(tab, asked):
    link, _ = asked
    tab.open("explain", **link, view="Many queries")
    row = [link.get("subject", "?"), link["relation"], link.get("object", "?"), link["time"]]
    upload(tab, "asks.csv", f"subject,relation,object,time\n{','.join(row)}\n")

    def best():
        """The first answer's name and probability, which must be those of the list beside it."""
        cells = tab.settle().rows("answers").first.locator("td").all_inner_texts()
        name, probability = re.sub(" [✓▲▼].*", "", cells[1]), cells[2]
        expect(tab.rows("answers of many").first).to_contain_text(f"{name}{probability}")
        return name, probability

    plain = best()
    tab.rows("answers of many").nth(1).click()
    expect(tab.page.locator(".reading").first).to_contain_text("is ranked 2")
    tab.settle().page.go_back()
    assert best() == plain
    tab.view("What if").rows("switches").first.click()
    expect(tab.button("Restore the facts")).to_be_visible()
    tab.settle().view("Many queries")
    edited = best()
    tab.view("Snapshots").rows("snapshot rows").first.click()
    expect(tab.button("Use the latest")).to_be_visible()
    tab.settle().view("Many queries")
    assert len({plain, edited, best()}) == 3


def test_a_new_page_starts_at_the_top(tab):
    rows = tab.open("data", view="Facts").part("facts").locator(".table")
    assert rows.evaluate("table => (table.scrollTop = 200, table.scrollTop)") == 200
    tab.button("Next").click()
    expect(rows).to_have_js_property("scrollTop", 0)


@pytest.mark.parametrize(("screen", "view"), [("explain", "Paths"), ("explain", "What if"), ("compare", "Scores")])
def test_nothing_is_cut_off_on_a_projector(tab, screen, view):
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    tab.open(screen, run="walker", runs=["walker", "awkward", "awkward-again"], view=view)
    assert tab.page.locator(".table, input:not([type=date]), button p").evaluate_all(CUT_OFF) == []


def test_a_time_of_day_is_shown_whole_and_can_be_typed(tab, library):
    dataset = replace(random_dataset(protocol="forecast"), name="seconds", clock=Clock("second"))
    train(dataset, "recurrency", library / "runs" / "seconds")
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    when = tab.open("explain", run="seconds", view="What if").page.get_by_role("textbox", name="When")
    expect(when).to_have_value(re.compile(r"1970-01-01T00:00:\d\d"))
    assert tab.page.locator("input").evaluate_all(CUT_OFF) == []
    when.fill("1970-01-01 00:00:28")
    when.press("Enter")
    expect(tab.page.get_by_role("textbox", name="Its time")).to_have_value("1970-01-01T00:00:27")
