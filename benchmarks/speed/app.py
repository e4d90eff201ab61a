"""The features as a reader uses them: in Chromium, from the click to the painted result."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Locator

from benchmarks.browser import Tab, chromium, serving
from benchmarks.measuring import Cost, measured

from .programs import Laps, lap
from .workloads import Workload

_PATIENCE_MS = 3_600_000
_SCREENS = {"Compare": "scores 1", "Train": "validation", "Explain": "paths", "Rules": "occasions"}

# The clock starts at the next press, and stops on the frame after the watched part has changed and all is drawn.
_STOPWATCH = """selector => {
    const shown = () => {
        const part = document.querySelector(selector);
        return part ? part.textContent + JSON.stringify(part.querySelector('.graph')?.data ?? '') : '';
    };
    const drawn = () => [...document.querySelectorAll('.graph, .chart')].every(each => each.network ?? each.observer);
    const before = shown();
    window.lap = new Promise(resolve => document.addEventListener('pointerdown', press => {
        const look = () => shown() && shown() !== before && drawn()
            ? requestAnimationFrame(() => resolve((performance.now() - press.timeStamp) / 1000))
            : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true}));
}"""


def _press(feature: str, tab: Tab, target: Locator, watched: str) -> tuple[str, Cost]:
    """From pressing `target` until the component with the key `watched` shows something new."""
    tab.settle().page.evaluate(_STOPWATCH, f".st-key-{watched.replace(' ', '-')}")
    with measured() as cost:
        target.click()
        cost.seconds = tab.page.evaluate("Promise.race([window.lap, new Promise((_, no) => setTimeout(no, 120000))])")
    return feature, cost


@contextmanager
def _started(home: Path, **environment: str) -> Iterator[tuple[Tab, Cost]]:
    """A tab on an empty install, and the time from the command to the first paint."""
    with chromium() as browser, ExitStack() as server:
        tab = Tab(browser, "")
        tab.page.set_default_timeout(_PATIENCE_MS)
        with measured() as cost:
            tab.address = server.enter_context(serving(home, **environment))
            tab.page.goto(tab.address)
            tab.button("Train the demo").wait_for()
        yield tab, cost


def through_app(home: Path, work: Workload) -> Laps:
    with _started(home) as (tab, cost):
        yield "cold start", cost
        yield from _training(tab, work)
        yield from _asking(tab, work)
        tab.open("train", view="Add new facts")
        with measured() as cost:
            _give_path(tab, work.next_file)
            tab.button("Learn ").click()
            tab.button("Stop").wait_for()
            tab.button("See why it answers").wait_for()
        yield "update", cost


def _give_path(tab: Tab, path: Path) -> None:
    tab.page.get_by_label("Or the path").fill(str(path))
    tab.page.keyboard.press("Enter")


def _training(tab: Tab, work: Workload) -> Laps:
    page = tab.open("data", **{"import": "file"}).page
    page.get_by_text("How to read it", exact=True).click()
    page.get_by_role("combobox", name="Snapshots").fill("1")
    page.keyboard.press("Enter")
    tab.settle()
    with measured() as cost:
        _give_path(tab, work.log)
        tab.button("Import only").click()
        tab.button("Train on this").wait_for()
    yield "import", cost
    tab.settle().button("Train on this").click()
    tab.button("Start training").wait_for()
    tab.settle().button("Start training").click()
    yield lap("training", tab.button("See why it answers").wait_for)


def _asking(tab: Tab, work: Workload) -> Laps:
    subject, relation, *_ = work.facts[0]
    with measured() as cost:
        tab.open("explain", subject=subject, relation=relation, time=work.time)
    yield "first query", cost
    for subject, *_ in work.facts[1:]:
        yield _press("query", tab, tab.search("Subject", subject).get_by_text(subject, exact=True).first, "paths")
        if tab.view("What if").rows("switches").count():
            yield _press("what-if", tab, tab.rows("switches").first, "switches")
        tab.view("Paths")
    with measured() as cost, tab.page.expect_download():
        tab.button("Export").click()
    yield "export", cost
    yield _press("listing rules", tab, tab.menu("Rules"), "occasions")
    rules = tab.rows("rules").filter(has_text="expect that")
    for row in range(1, min(rules.count(), 4)):
        yield _press("a rule's occasions", tab, rules.nth(row), "occasions")
    for screen, part in [*_SCREENS.items()] * 2:
        yield _press("page switch", tab, tab.menu(screen), part)


def first_visit(home: Path, model: str, compiled: bool) -> Laps:
    """Training the demo. Each time but the first paint's is from the click."""
    environment = {} if compiled else {"NUMBA_CACHE_DIR": str(home / "compiled")}
    with _started(home, **environment) as (tab, cost):
        yield "first paint", cost
        tab.open("train", data="demo", model=model).button("Start training").click()
        signs = {
            "progress": tab.page.get_by_text(re.compile("Compiling loop|Learning snapshot")).first,
            "first chart point": tab.part("validation").locator(".point").first,
            "finished": tab.button("See why it answers"),
        }
        waited = 0.0
        for name, sign in signs.items():
            with measured() as cost:
                sign.wait_for(state="attached")
            yield name, Cost(waited := waited + cost.seconds, cost.gigabytes)
