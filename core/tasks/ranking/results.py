"""A ranking run's figures, read back from its folder."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import fields
from functools import cached_property
from statistics import fmean

import numpy as np
import pandas as pd

from ...data.reading import UpdateReport
from ...data.splits import TEST
from ...evaluation.ranks import FIGURES, Metrics, Ranked
from ...graph.facts import RELATION, Floats
from ...runs.events import Event
from ...runs.run import Run
from ...storage import JsonObject, unless_intact
from ..task import Results
from . import tables
from .breakdown import DIRECTIONS, NOVELTY, Breakdown, by_kind, calibration, hits, novelty
from .fact_test import MAY_WALK, TaskScore
from .metrics import Transfer, mrr_interval
from .ranks import load_ranks

_METRICS = [field.name for field in fields(Metrics)]


def _metrics(stored: JsonObject | Event) -> Metrics:
    return Metrics(*map(dict(stored).__getitem__, _METRICS))  # type: ignore[arg-type]


def _fact_map(tasks: Sequence[TaskScore]) -> float | None:
    return fmean(task.fact_map for task in tasks) if tasks else None


class RankingResults(Results):
    headline = "mrr"

    def __init__(self, run: Run) -> None:
        summaries, protocol = [run.summary(snapshot) for snapshot in range(run.learned())], run.config.protocol
        with unless_intact(f"A summary.json of run {run.name}"):
            cells = {(cell["trained"], cell["tested"]): _metrics(cell) for each in summaries for cell in each["cells"]}
            # The baseline learns next to nothing, so its score on a test set stands for every later row.
            self._beside = Transfer({(i, j): _metrics(summaries[j]["baseline"]) for i, j in cells}, len(summaries))
            self.seconds = {kind: sum(each["seconds"][kind] for each in summaries) for kind in ("train", "evaluate")}
            self.tasks = [TaskScore(**task) for each in summaries for task in each.get("tasks", ())]
        self.run, self.transfer, self.extent = run, Transfer(cells, len(summaries)), (len(summaries), len(cells))
        self.updates: list[UpdateReport] = [summary["update"] for summary in summaries if "update" in summary]
        own, beside = (each.headline(protocol) for each in (self.transfer, self._beside))
        self.figures = dict.fromkeys(_METRICS) | (vars(own) if own else {})
        self.figures |= {"fwt": self.transfer.fwt(), "bwt": self.transfer.bwt()}
        self.baseline = vars(beside) if beside else {}
        self.columns, self.baseline_name = (*FIGURES, "fwt", "bwt"), "recurrency"
        if not run.config.entry.dated:
            self.columns, self.baseline_name = (*FIGURES, "fact_map", "fwt", "bwt"), "commonest answers"
            self.figures["fact_map"] = _fact_map(self.tasks)
        self.setting, self.gaps = f"{protocol} protocol", tables.gaps_words(self.transfer, protocol)
        self.qualifier = "matrix not filled" * bool(self.updates and self.transfer.missing())

    def on_tasks(self, relations: Collection[int]) -> "RankingResults":
        """With the fact MAP of just these relations; None unless all of them were tested."""
        narrowed, tasks = copy(self), [task for task in self.tasks if task.relation in relations]
        narrowed.figures = self.figures | {"fact_map": _fact_map(tasks) if len(tasks) == len(relations) else None}
        return narrowed

    def tasks_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.tasks, columns=list(TaskScore._fields)).drop(columns="relation")

    def by_snapshot(self) -> dict[str, list[float | None]]:
        """The `mrr` on each one's test set, `recurrency`'s, and the `fwt` and `bwt` up to it."""
        transfer, steps = self.transfer, range(self.transfer.snapshots)
        return {
            "mrr": transfer.diagonal(),
            "recurrency": self._beside.diagonal(),
            "fwt": [transfer.fwt(i) if (i - 1, i) in transfer.cells else None for i in steps],
            "bwt": [transfer.bwt(i) for i in steps],
        }

    def transfer_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.by_snapshot(), dtype=float)
        table.insert(0, "snapshot", table.index + 1)
        return table

    @property
    def planned_snapshots(self) -> int:
        """An update that waits to be learned adds one to the data's own."""
        return self.run.dataset.snapshots + self.run.update_file.exists()

    def matrix_so_far(self) -> list[list[float | None]]:
        """The stored cells, and while a worker is at it those of the snapshot in hand, which a stop would discard."""
        events = self.run.events() if self.run.status() == "running" else []
        fresh = (each for each in events if each["kind"] == "cell" and each["snapshot"] >= self.transfer.snapshots)
        cells = {(each["trained"], each["tested"]): _metrics(each) for each in fresh}
        return Transfer(self.transfer.cells | cells, self.planned_snapshots).matrix()

    def by_case(self) -> Floats:
        """Each test fact's reciprocal rank, over both directions, weighted as it is in the headline."""
        sums: dict[int, Floats] = defaultdict(lambda: np.zeros(1))
        for (trained, tested), share in self.transfer.shares(self.run.config.protocol).items():
            facts = (1 / load_ranks(self.run, trained, tested).rank).reshape(-1, 2).mean(axis=1)
            sums[tested] = sums[tested] + facts * share / len(facts)
        parts = np.concatenate([sums[tested] for tested in sorted(sums)])
        return parts * len(parts)

    @cached_property
    def breakdown(self) -> Breakdown:
        """Every test query once, as answered by the model that had just learned its snapshot."""
        run, dataset = self.run, self.run.dataset
        if not (tests := {i: dataset.examples(i, TEST) for i in self.transfer.tested}):
            return Breakdown(None, {"novelty": [], "relation": [], "direction": []}, [])
        ranked = {i: load_ranks(run, i, i) for i in tests}
        own = Ranked(*map(np.concatenate, zip(*ranked.values(), strict=True)))
        earned = [hits(dataset, i, TEST, edges, ranked[i].top_correct) for i, edges in tests.items()]
        baseline = np.concatenate([load_ranks(run, None, i).rank for i in tests])
        relation = np.concatenate([edges[:, RELATION] for edges in tests.values()])
        kinds = {
            "novelty": (np.concatenate([novelty(dataset.view(i), edges) for i, edges in tests.items()]), NOVELTY),
            "relation": (relation // 2, dataset.relations),
            "direction": (relation % 2, DIRECTIONS),
        }
        return Breakdown(
            mrr_interval(own.rank, np.arange(len(own.rank)) // 2),
            {name: by_kind(own.rank, baseline, *kind) for name, kind in kinds.items()},
            calibration(own.top_probability, np.concatenate(earned)),
        )

    def to_json(self, detailed: bool = False) -> JsonObject:
        return {
            **self.run.identity(),
            **self.figures,
            "matrix": self.transfer.matrix(),
            "recurrency": self.baseline or None,
            "baseline_name": self.baseline_name,
            **({"tasks": [task._asdict() for task in self.tasks]} if self.tasks else {}),
            "by_snapshot": self.by_snapshot(),
            "seconds": self.seconds,
            "updates": self.updates,
            **({"breakdown": self.breakdown.to_json()} if detailed else {}),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        lifelong = {
            "matrix": tables.matrix_table(self.transfer.matrix(), self.run.config.protocol),
            "transfer": self.transfer_table(),
        }
        return {
            **(lifelong if self.run.config.entry.dated or self.updates else {}),
            **({"tasks": self.tasks_table()} if self.tasks else {}),
            "curves": tables.curves_table(self.run.events()),
            "calibration": pd.DataFrame(self.breakdown.calibration),
            **{f"by-{kind}": self._parts_table(kind) for kind in self.breakdown.parts},
        }

    def details(self) -> list[tuple[pd.DataFrame, str]]:
        numbers = range(1, self.transfer.snapshots + 1)
        matrix = pd.DataFrame(self.transfer.matrix(), pd.Index(numbers, name="after"), list(map(str, numbers)))
        retrospective = " Cells left of the diagonal are retrospective: that model had trained on later facts."
        caption = "MRR on each snapshot's test set." + retrospective * (self.run.config.protocol == "forecast")
        error = f"The calibration error of the first answer is {self.breakdown.calibration_error or 0:.3f}."
        error += f" {MAY_WALK}" * bool(self.tasks)
        by_novelty = self._parts_table("novelty")
        return [(matrix.reset_index(), caption)] * (len(numbers) > 1) + [(by_novelty, error)] * (len(by_novelty) > 0)

    def _parts_table(self, kind: str) -> pd.DataFrame:
        return tables.breakdown_table(self.breakdown.parts[kind], kind, self.baseline_name)
