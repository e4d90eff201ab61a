"""A path finder's figures, read back from its folder.

Its checkpoints gather in snapshots/draft, which becomes snapshots/1 when the last task is done. It logs two kinds of
event of its own:

- phase: `phase`, `task` (None while preparing for all tasks), `done` from 0 to 1, and the model's figures
- task: `task`, its `number` `of` how many, and its test figures
"""

import json
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import pandas as pd

from ...runs.run import Run
from ...storage import JsonObject, unless_intact
from ..task import Figures, Results

FIGURES = ("success_rate", "valid_steps", "fact_map", "link_mrr", "link_hits1", "link_hits10")
_OF_SEARCHERS = ("training_success", "fact_map_paths", "fact_map_tail", "fact_map_both")
_BY_ROUNDS = ("fact_map", "fact_map_paths", "fact_map_both")
SUMMARY_FILE, SHARED_FILE = "summary.json", "shared.safetensors"


def task_file(relation: int) -> str:
    return f"task-{relation}.safetensors"


def checkpoint_folder(run: Run) -> Path:
    return run.snapshot_folder(0) if run.learned() else run.draft_folder


def read_summary(run: Run) -> JsonObject:
    """The tasks finished so far, and the seconds spent on them."""
    with unless_intact(f"The {SUMMARY_FILE} of run {run.name}"), suppress(FileNotFoundError):
        return dict(json.loads((run.draft_folder / SUMMARY_FILE).read_bytes()))
    return run.summary(0) if run.learned() else {"tasks": [], "seconds": {"train": 0.0, "evaluate": 0.0}}


class PairResults(Results):
    """Means over the finished tasks that have test pairs; None for what a model cannot do."""

    columns = ("success_rate", "fact_map", "fact_map_both", "link_mrr", "mrr", "hits10")
    headline, baseline_name = "fact_map", "chance"
    setting = "held-out pairs"

    def __init__(self, run: Run) -> None:
        self.run, self._summary = run, read_summary(run)
        with unless_intact(f"The {SUMMARY_FILE} of run {run.name}"):
            tested = [task for task in self._summary["tasks"] if task["test_pairs"]]
            self.relations: list[int] = [task["relation"] for task in self._summary["tasks"]]
            self.figures = _means(tested, *FIGURES, *_OF_SEARCHERS, "ceiling")
            self.figures["test_pairs"] = sum(task["test_pairs"] for task in tested)
            self.figures |= dict.fromkeys(("mrr", "hits1", "hits3", "hits10")) | self._summary.get("ranking", {})
            self.baseline = _means([task["chance"] for task in tested], *FIGURES)
            rounds = {key: [task.get(f"{key}_by_rounds", {}) for task in tested] for key in _BY_ROUNDS}
            self.by_rounds = {key: _means(rows, *rows[0] if rows else ()) for key, rows in rounds.items()}
        self._judges = run.config.model == "tmapath"  # asking its class would load torch
        self.extent = (len(self.relations),)

    def phase_table(self, phase: str, task: str | None = None) -> pd.DataFrame:
        """One row an epoch, with a column for each local agent. Work that a resumed run did again counts once."""
        events = (each for each in self.run.events() if each.get("phase") == phase and each["task"] in (task, None))
        return pd.DataFrame(
            {key: value for key, value in event.items() if key not in ("kind", "time", "phase", "task", "agents")}
            | {f"agent {number}": success for number, success in enumerate(event.get("agents", ()), 1)}
            for event in {each["done"]: each for each in events}.values()
        )

    def to_json(self, detailed: bool = False) -> JsonObject:
        beside = {f"{key}_by_rounds": means for key, means in self.by_rounds.items()} | {"chance": self.baseline}
        return self.run.identity() | self.figures | beside | {key: self._summary[key] for key in ("tasks", "seconds")}

    def tables(self) -> dict[str, pd.DataFrame]:
        maps = ("fact_map", "fact_map_paths" if self._judges else "fact_map_both", "fact_map_tail")
        walks = ("ceiling", "success_rate", "training_success", "valid_steps")
        keys = ("test_pairs", *walks, *maps, "link_mrr", "link_hits10")
        chance = {"task": "Chance", "test_pairs": self.figures["test_pairs"], **self.baseline}
        rows = [*self._summary["tasks"], {"task": "Mean over tasks", **self.figures}, chance]
        table = pd.DataFrame({key: row.get(key) for key in ("task", *keys)} for row in rows)
        return {"tasks": table.dropna(axis=1, how="all")}

    @property
    def caption(self) -> str:
        """Of the table of tasks."""
        words = "The ceiling is the share of held-out pairs that any path connects. "
        words += "Chance of success is a random walker's."
        if self.figures["fact_map_tail"] is not None:
            words += " A fact can be scored by its paths, by a judgement of its tail, or by both. "
            words += f"This model's fact MAP is by {'both' if self._judges else 'its paths'}."
        return words

    def details(self) -> list[tuple[pd.DataFrame, str]]:
        parts = {key.removeprefix("fact_map_"): means for key in _BY_ROUNDS[1:] if (means := self.by_rounds[key])}
        table = pd.DataFrame(parts or {"paths": self.by_rounds["fact_map"]}).T.reset_index(names="scored by")
        by_rounds = table, "Fact MAP by the rounds of walks that looked for rules."
        return [(self.tables()["tasks"], self.caption)] + [by_rounds] * (len(self.by_rounds["fact_map"]) > 1)


def _means(rows: list[JsonObject], *keys: str) -> Figures:
    columns = {key: [row[key] for row in rows if row.get(key) is not None] for key in keys}
    return {key: fmean(values) if values else None for key, values in columns.items()}
