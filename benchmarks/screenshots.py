"""Retake the pictures of the README and the guide.

    python -m benchmarks.screenshots [--home FOLDER]

It trains the runs that it shows, which takes a few minutes; with --home they are kept for next time.
Explain shows `icews14-lifelong` if that is on disk, and otherwise the demo.
"""

import argparse
import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from benchmarks.browser import Tab, chromium, serving
from core.data.catalogue import CATALOGUE, load_dataset
from core.drawing.files import ASSETS
from core.insight.tables import facts_table
from core.runs.config import configure
from core.runs.library import create_run
from core.runs.run import Run
from core.runs.worker import work

FOLDER = ASSETS / "screenshots"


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
    tab.settle().page.wait_for_timeout(500)
    picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    picture.quantize(256, dither=Image.Dither.NONE).save(FOLDER / f"{name}.png", optimize=True)
    print(FOLDER / f"{name}.png")


def take_all(home: Path) -> None:
    lifelong = [trained(home, "demo", model) for model in ("walker", "pathsum", "transe")]
    static = trained(home, "demo-static", "tmapath", tasks="boycotts,thanks")
    shown = trained(home, "icews14-lifelong", "walker") if CATALOGUE["icews14-lifelong"].available else lifelong[0]
    demo = load_dataset("demo")
    log = facts_table(demo, demo.facts.tolist())
    upload = log.set_axis(["Source", "Event", "Target", "Date"], axis=1).to_csv(index=False).encode()
    FOLDER.mkdir(exist_ok=True)
    with serving(home) as address, chromium() as browser:
        light, dark = Tab(browser, address), Tab(browser, address, "dark")
        take(light.open("explain", run=shown), "explain")
        dark.open("explain", run=lifelong[0], view="What if").rows("switches").first.click()
        take(dark, "what-if")
        take(light.open("train", run=lifelong[0]), "train")
        take(light.open("rules", run=lifelong[0], view="Rising and falling"), "rules")
        take(light.open("compare", runs=lifelong, view="Forgetting"), "compare")
        take(light.open("paths", run=static, relation="boycotts"), "paths")
        take(light.open("learn"), "learn")
        chooser = light.open("data", **{"import": "file"}).page.locator("input[type=file]")
        chooser.set_input_files({"name": "events.csv", "mimeType": "text/csv", "buffer": upload})
        light.rows("sample").first.wait_for()
        take(light, "import")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, help="a folder in which to keep the runs")
    with TemporaryDirectory() as scratch:
        take_all(parser.parse_args().home or Path(scratch))


if __name__ == "__main__":
    main()
