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

    columns, headline, baseline_name = ("success_rate", "fact_map", "link_mrr", "mrr", "hits10"), "fact_map", "chance"
    setting = "held-out pairs"

    def __init__(self, run: Run) -> None:
        self.run, self._summary = run, read_summary(run)
        with unless_intact(f"The {SUMMARY_FILE} of run {run.name}"):
            tested = [task for task in self._summary["tasks"] if task["test_pairs"]]
            self.relations: list[int] = [task["relation"] for task in self._summary["tasks"]]
            self.figures = _means(tested, *FIGURES, "ceiling") | {"test_pairs": sum(t["test_pairs"] for t in tested)}
            self.figures |= dict.fromkeys(("mrr", "hits1", "hits3", "hits10")) | self._summary.get("ranking", {})
            self.baseline = _means([task["chance"] for task in tested], *FIGURES)
            rounds = [task["fact_map_by_rounds"] for task in tested]
            self.by_rounds = _means(rounds, *rounds[0] if rounds else ())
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
        beside = {"fact_map_by_rounds": self.by_rounds, "chance": self.baseline}
        return self.run.identity() | self.figures | beside | {key: self._summary[key] for key in ("tasks", "seconds")}

    def tables(self) -> dict[str, pd.DataFrame]:
        keys = ("test_pairs", "ceiling", "success_rate", "valid_steps", "fact_map", "link_mrr", "link_hits10")
        chance = {"task": "Chance", "test_pairs": self.figures["test_pairs"], **self.baseline}
        rows = [*self._summary["tasks"], {"task": "Mean over tasks", **self.figures}, chance]
        table = pd.DataFrame({key: row.get(key) for key in ("task", *keys)} for row in rows)
        return {"tasks": table.dropna(axis=1, how="all")}

    def details(self) -> list[tuple[pd.DataFrame, str]]:
        caption = "The ceiling is the share of pairs that any path connects. Chance of success is a random walker's."
        by_rounds = pd.DataFrame([self.by_rounds]), "Fact MAP by the rounds of walks that looked for rules."
        return [(self.tables()["tasks"], caption)] + [by_rounds] * (len(self.by_rounds) > 1)


def _means(rows: list[JsonObject], *keys: str) -> Figures:
    columns = {key: [row[key] for row in rows if row[key] is not None] for key in keys}
    return {key: fmean(values) if values else None for key, values in columns.items()}
