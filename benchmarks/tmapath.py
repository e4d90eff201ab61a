"""The table of static graphs in docs/results.md.

    python -m benchmarks.tmapath FOLDER [--data NAME ...] [--rows LABEL ...]

Runs are kept in FOLDER. One that is already there is resumed or, if finished, only read.
"""

import argparse
import re
import sys
import time
from pathlib import Path
from typing import Any

from core.data.catalogue import load_dataset
from core.jobs.request import configure
from core.jobs.worker import work
from core.models.registry import MODELS
from core.runs.library import create_run
from core.runs.run import Run
from core.tasks.registry import results_of

DATA = ("fb15k-237", "nell-995", "wn18rr")
ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "tmapath": ("tmapath", {}),
    "agents=1": ("tmapath", {"agents": 1}),
    "pretrain=false": ("tmapath", {"pretrain": False}),
    "finetune=false": ("tmapath", {"finetune": False}),
    "mask_invalid=true": ("tmapath", {"mask_invalid": True}),
    "deeppath": ("deeppath", {}),
    "deeppath, pretrain=false": ("deeppath", {"pretrain": False}),
    "deeppath, states=transd": ("deeppath", {"states": "transd"}),
    "attnpath, force=true": ("attnpath", {"force": True}),
    **{model: (model, {}) for model in ("attnpath", "divine", "pra", "random-walker", "breadth-first")},
    **{model: (model, {}) for model in ("static-transe", "transh", "transr", "transd")},
}
COLUMNS = {"success_rate": "Success", "valid_steps": "Valid", "fact_map": "MAP", "link_mrr": "MRR"}


def measure(folder: Path, data: str, label: str) -> dict[str, Any]:
    model, settings = ROWS[label]
    run = Run(folder / re.sub(r"\W+", "-", f"{data} {label}"))
    if not run.config_file.exists():
        create_run(*configure(load_dataset(data), model, settings=settings), run.folder)
    if run.status() != "finished":
        started = time.process_time()
        work(run, queue=False)
        print(f"{run.name}: {time.process_time() - started:.0f} CPU seconds", file=sys.stderr)
    return results_of(run).to_json()


def cells(figures: dict[str, Any]) -> list[str]:
    """Fact MAP after one round follows in brackets."""
    shown = {key: "" if figures.get(key) is None else f"{figures[key]:.3f}" for key in COLUMNS}
    if first := figures.get("fact_map_by_rounds", {}).get("1"):
        shown["fact_map"] += f" ({first:.3f})"
    return list(shown.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", nargs="+", default=DATA)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=[r for r in ROWS if MODELS[ROWS[r][0]].installed])
    asked = parser.parse_args()
    table = {label: [measure(asked.folder, data, label) for data in asked.data] for label in asked.rows}
    if ours := table.get("tmapath"):
        for rounds in ("10", "20"):
            table[f"tmapath, {rounds} rounds"] = [{"fact_map": each["fact_map_by_rounds"][rounds]} for each in ours]
        table["chance"] = [each["chance"] for each in ours]
    header = [f"{data} {name}" if name == "Success" else name for data in asked.data for name in COLUMNS.values()]
    rows = [[label, *(cell for each in row for cell in cells(each))] for label, row in table.items()]
    for row in (["", *header], ["---"] * (len(header) + 1), *rows):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
