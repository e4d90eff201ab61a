"""How long the app keeps a reader waiting, measured in Chromium from the click to the painted result.

    python -m core train icews18 --model pathsum
    python -m benchmarks.app_speed icews18-pathsum-1

With no run named, it times a cold start on an empty install, and the demo's first chart point.
"""

import argparse
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, Locator

from benchmarks.browser import Tab, chromium, serving
from core.data.splits import TEST
from core.graph.facts import Query
from core.runs.library import find_run
from core.runs.run import Run
from pages.parts.explain.scene import query_address

ROUNDS = 8
SCREENS = {"Compare": "scores 1", "Train": "matrix", "Data": "snapshots", "Explain": "paths", "Rules": "occasions"}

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


def timed(tab: Tab, target: Locator, watched: str) -> float:
    """Seconds from pressing `target` until the component with the key `watched` shows something new."""
    tab.settle().page.evaluate(_STOPWATCH, f".st-key-{watched.replace(' ', '-')}")
    target.click()
    return float(tab.page.evaluate("Promise.race([window.lap, new Promise((_, fail) => setTimeout(fail, 60000))])"))


def interactions(tab: Tab, run: Run) -> Iterator[tuple[str, float]]:
    """Queries are test queries drawn at random, so busy entities come as often as they do in the data."""
    dataset = run.dataset
    tests = dataset.examples(run.learned() - 1, TEST)
    tests = tests[np.random.default_rng(0).permutation(len(tests))]
    subjects = list(dict.fromkeys(tests[:, 0].tolist()))[1 : ROUNDS + 2]
    tab.open("explain", run=run.name, **query_address(dataset, Query(*tests[0, [0, 1, 3]].tolist())))
    for subject in subjects:
        name = dataset.entities[subject]
        box = "Object" if "object" in tab.parameters else "Subject"
        yield "a new query", timed(tab, tab.search(box, name).get_by_text(name, exact=True).first, "paths")
        if tab.view("What if").rows("switches").count():
            yield "a what-if", timed(tab, tab.rows("switches").first, "switches")
        tab.view("Paths")
    tab.menu("Rules").click()
    for row in range(1, ROUNDS + 2):
        yield "a rule's occasions", timed(tab, tab.rows("rules").nth(row), "occasions")
    for _ in range(4):
        for screen, part in SCREENS.items():
            yield f"a switch to {screen}", timed(tab, tab.menu(screen), part)


def loaded_run(browser: Browser, home: Path, run: Run) -> None:
    shutil.copytree(run.folder, home / "runs" / run.name)
    seconds = defaultdict(list)
    with serving(home) as address:
        for action, lap in interactions(Tab(browser, address), run):
            seconds[action].append(lap)
    print(f"{run.config.model} on {run.config.data}. The first of each kind loads what the rest reuse.")
    print(f"{'Seconds':<22}{'first':>7}{'median':>8}{'slowest':>9}{'target':>8}")
    for action, (first, *laps) in seconds.items():
        target = 1.0 if "switch" in action else 0.5
        print(f"{action:<22}{first:7.2f}{median(laps):8.2f}{max(laps):9.2f}{target:8.1f}")


def first_visit(browser: Browser, home: Path) -> None:
    launched = time.monotonic()
    with serving(home) as address:
        tab = Tab(browser, address)
        tab.page.goto(address)
        tab.button("Train the demo").wait_for()
        print(f"First paint: {time.monotonic() - launched:.1f} s after the command (target 3)")
        clicked = time.monotonic()
        tab.button("Train the demo").click()
        tab.part("validation").locator(".point").first.wait_for(state="attached")
        print(f"First chart point: {time.monotonic() - clicked:.1f} s after the click (target 10)")
        tab.button("See why it answers").wait_for(timeout=300_000)
        print(f"Demo finished: {time.monotonic() - clicked:.1f} s after the click (target 30)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", nargs="?", help="a finished temporal run's name or folder")
    name = parser.parse_args().run
    with chromium() as browser, TemporaryDirectory() as home:
        if name:
            loaded_run(browser, Path(home), find_run(name))
        else:
            first_visit(browser, Path(home))


if __name__ == "__main__":
    main()
