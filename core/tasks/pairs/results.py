"""A static run's figures, read back from its folder.

Its checkpoints gather in snapshots/draft, which becomes snapshots/1 when the last task is done. It logs two kinds of
event of its own:

- phase: `phase`, `task` (None while preparing for all tasks), `done` from 0 to 1, and the model's figures
- task: `task`, its `number` `of` how many, and its test figures
"""

import json
from pathlib import Path
from statistics import fmean
from typing import Any

from ...errors import ChronopathError
from ...runs.events import Event
from ...runs.run import Run

FIGURES = ("success_rate", "valid_steps", "fact_map", "link_mrr", "link_hits1", "link_hits10")
SUMMARY_FILE, SHARED_FILE = "summary.json", "shared.safetensors"


def task_file(relation: int) -> str:
    return f"task-{relation}.safetensors"


def checkpoint_folder(run: Run) -> Path:
    return run.snapshot_folder(0) if run.learned() else run.draft_folder


def read_summary(run: Run) -> dict[str, Any]:
    """The tasks finished so far, and the seconds spent on them."""
    try:
        return dict(json.loads((run.draft_folder / SUMMARY_FILE).read_bytes()))
    except FileNotFoundError:
        return run.summary(0) if run.learned() else {"tasks": [], "seconds": {"train": 0.0, "evaluate": 0.0}}
    except ValueError as error:
        raise _damaged(run) from error


def static_results(run: Run) -> dict[str, Any]:
    """Means over the finished tasks that have test pairs; None for what a model cannot do. It is quick."""
    try:
        summary = read_summary(run)
        tested = [task for task in summary["tasks"] if task["test_pairs"]]
        by_rounds = [task["fact_map_by_rounds"] for task in tested]
        return {
            **run.identity(),
            **{key: _mean(tested, key) for key in (*FIGURES, "ceiling")},
            "fact_map_by_rounds": {key: _mean(by_rounds, key) for key in (by_rounds[0] if tested else ())},
            "chance": {key: _mean([task["chance"] for task in tested], key) for key in FIGURES},
            "test_pairs": sum(task["test_pairs"] for task in tested),
            "tasks": summary["tasks"],
            "seconds": summary["seconds"],
        }
    except (KeyError, TypeError) as error:
        raise _damaged(run) from error


def phases(run: Run) -> list[Event]:
    """The phase events, once each: work that a resumed run did again replaces the first attempt."""
    events = (event for event in run.events() if event["kind"] == "phase")
    return list({(event["task"], event["phase"], event["done"]): event for event in events}.values())


def _mean(rows: list[dict[str, Any]], key: str) -> float | None:
    values = [row[key] for row in rows if row[key] is not None]
    return fmean(values) if values else None


def _damaged(run: Run) -> ChronopathError:
    return ChronopathError(f"The {SUMMARY_FILE} of run {run.name} is damaged. Restore it from a copy.")
