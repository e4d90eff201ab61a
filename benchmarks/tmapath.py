"""The tables of static graphs in docs/results.md.

    python -m benchmarks.tmapath FOLDER [--data NAME ...] [--rows LABEL ...] [--read]

Runs are kept in FOLDER. One that is already there is resumed or, if finished, only read.
"""

import argparse
import json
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
from core.storage import JsonObject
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
    **{model: (model, {}) for model in ("divine", "attnpath")},
    "attnpath, force=true": ("attnpath", {"force": True}),
    **{model: (model, {}) for model in ("pra", "random-walker", "breadth-first")},
    **{model: (model, {}) for model in ("static-transe", "transh", "transr", "transd")},
}
TABLES = (
    {"success_rate": "Success", "training_success": "Training pairs", "valid_steps": "Valid"},
    {"fact_map_paths": "Paths", "fact_map_both": "With the tail", "fact_map_tail": "Tail alone", "link_mrr": "Link"},
    {"mrr": "MRR", "fact_map": "MAP", "link_mrr": "Link"},
)


def measure(folder: Path, data: str, label: str, train: bool) -> JsonObject:
    """Empty for a run that is not finished, unless it may `train`."""
    model, settings = ROWS[label]
    run = Run(folder / re.sub(r"\W+", "-", f"{data} {label}"))
    if not run.config_file.exists() or run.status() != "finished":
        if not train:
            return {}
        if not run.config_file.exists():
            create_run(*configure(load_dataset(data), model, settings=settings), run.folder)
        started = time.process_time()
        work(run, queue=False)
        print(f"{run.name}: {time.process_time() - started:.0f} CPU seconds", file=sys.stderr)
    return results_of(run).to_json()


def cell(figures: JsonObject, key: str) -> str:
    """Fact MAP after one round follows in brackets."""
    first = figures.get(f"{key}_by_rounds", {}).get("1")
    return "" if figures.get(key) is None else f"{figures[key]:.3f}" + (f" ({first:.3f})" if first else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", nargs="+", default=DATA)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=[r for r in ROWS if MODELS[ROWS[r][0]].installed])
    parser.add_argument("--read", action="store_true", help="train nothing, and show the finished runs")
    asked = parser.parse_args()
    runs = {label: [measure(asked.folder, data, label, not asked.read) for data in asked.data] for label in asked.rows}
    (asked.folder / "figures.json").write_text(json.dumps(runs, indent=1), encoding="utf-8")
    runs["chance"] = [each.get("chance", {}) for each in runs[asked.rows[0]]]
    for columns in TABLES:
        header = [
            name if place else f"{data}: {name}" for data in asked.data for place, name in enumerate(columns.values())
        ]
        rows = [[label, *(cell(each, key) for each in row for key in columns)] for label, row in runs.items()]
        for row in (["", *header], ["---"] * (len(header) + 1), *(row for row in rows if any(row[1 :: len(columns)]))):
            print("|", " | ".join(row), "|")
        print()


if __name__ == "__main__":
    main()
