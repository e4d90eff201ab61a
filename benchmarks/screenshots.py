"""Retake the pictures of the README and the guide.

    python -m benchmarks.screenshots [--home FOLDER] [NAME ...]

It trains the runs that it shows, which takes a few minutes; with --home they are kept for next time.
It needs `icews14` on disk, for Outlook and Explain, and `umls` for Missing.
"""

import argparse
import io
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from benchmarks.browser import Tab, chromium, serving
from core.api import open_run
from core.data.catalogue import load_dataset
from core.jobs.request import configure
from core.jobs.worker import work
from core.report.pictures.files import ASSETS
from core.report.tables import facts_table
from core.runs.library import create_run
from core.runs.run import Run

FOLDER = ASSETS / "screenshots"
# A test fact that repeats no earlier one: the data has no visit of his to Serbia, only the intent to meet.
VISIT = {"subject": "Alexis Tsipras", "relation": "Make a visit", "time": "2014-12-06"}


def trained(home: Path, data: str, model: str, **settings: Any) -> str:
    run = Run(home / "runs" / f"{data}-{model}-1")
    if not run.folder.exists():
        create_run(*configure(load_dataset(data), model, settings=settings), run.folder)
    if run.status() != "finished":
        print(f"Training {run.name}")
        work(run, queue=False)
    return run.name


def take(tab: Tab, name: str) -> None:
    """A palette of 256 colours makes the file a third of the size."""
    tab.page.mouse.move(640, 5)
    tab.page.wait_for_timeout(1500)  # for components that mount late
    tab.settle()
    picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    picture.quantize(256, dither=Image.Dither.NONE).save(FOLDER / f"{name}.png", optimize=True)
    print(FOLDER / f"{name}.png")


def take_all(home: Path, names: Collection[str]) -> None:
    """Those of `names`, or else all."""

    def demo(model: str = "walker") -> str:
        return trained(home, "demo", model)

    def visit(tab: Tab, **more: str) -> Tab:
        run = trained(home, "icews14", "pathsum")
        first = open_run(home / "runs" / run).predict(VISIT["subject"], VISIT["relation"], VISIT["time"]).iloc[0]
        if not first["recorded"]:
            raise SystemExit(f"The first answer is now {first['answer']}, which is wrong. Choose another VISIT.")
        return tab.open("explain", run=run, **VISIT, **more)

    def outlook(tab: Tab) -> None:
        run = trained(home, "icews14", "pathsum")
        open_run(home / "runs" / run).outlook()  # fits it
        tab.open("outlook", run=run)

    def what_if(tab: Tab) -> None:
        visit(tab, view="What if").rows("switches").first.click()

    def importing(tab: Tab) -> None:
        world = load_dataset("demo")
        log = facts_table(world, world.facts.tolist()).set_axis(["Source", "Event", "Target", "Date"], axis=1)
        chooser = tab.open("data", **{"import": "file"}).page.locator("input[type=file]")
        chooser.set_input_files(
            {"name": "events.csv", "mimeType": "text/csv", "buffer": log.to_csv(index=False).encode()}
        )
        tab.rows("sample").first.wait_for()

    scenes: dict[str, Callable[[Tab], object]] = {
        "outlook": outlook,
        "missing": lambda tab: tab.open("missing", run=trained(home, "umls", "pathsum")),
        "explain": visit,
        "network": lambda tab: visit(tab, view="Network"),
        "what-if": what_if,
        "train": lambda tab: tab.open("train", run=demo()),
        "rules": lambda tab: tab.open("rules", run=demo(), view="Rising and falling"),
        "compare": lambda tab: tab.open("compare", runs=[demo(), demo("pathsum"), demo("transe")], view="Transfer"),
        "paths": lambda tab: tab.open(
            "paths", run=trained(home, "demo-static", "tmapath", tasks="boycotts,thanks"), relation="boycotts"
        ),
        "learn": lambda tab: tab.open("learn"),
        "import": importing,
    }
    with serving(home) as address, chromium() as browser:
        for name in names or scenes:
            tab = Tab(browser, address, "dark" if name == "what-if" else "light")
            tab.page.set_viewport_size({"width": 1366, "height": 768})
            scenes[name](tab)
            take(tab, name)
            tab.page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, help="a folder in which to keep the runs")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a picture to take, such as train; by default all")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        take_all((arguments.home or Path(scratch)).resolve(), arguments.names)


if __name__ == "__main__":
    main()
