"""Runs side by side. Only runs on the same facts under the same protocol share an comparison, and so an axis."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

import numpy as np
import pandas as pd

from ..jobs.sweep.plan import name_in_sweep, recipe_words
from ..runs.run import Run
from ..tasks.ranking.results import missing_cells
from .overview import describe
from .sameness import content_of
from .words import counted, term


@dataclass(frozen=True)
class Seeds:
    """Runs that differ only in seed and have sat the same tests, with what `describe` says of each."""

    label: str
    runs: tuple[Run, ...]
    figures: tuple[dict[str, Any], ...]

    def values(self, *keys: str) -> list[float]:
        """One figure of each run, or none unless they all have it; further keys look inside it."""
        found: list[Any] = list(self.figures)
        for key in keys:
            found = [each[key] for each in found if each.get(key) is not None]
        return found if len(found) == len(self.figures) else []

    def mean(self, *keys: str) -> float | None:
        return fmean(values) if (values := self.values(*keys)) else None

    def spread(self, *keys: str) -> float | None:
        """The standard deviation across seeds."""
        return stdev(values) if len(values := self.values(*keys)) > 1 else None

    def matrix(self) -> list[list[float | None]]:
        cells = pd.DataFrame(np.array(each["matrix"], dtype=float).ravel() for each in self.figures).mean()
        rows = cells.to_numpy().reshape(len(self.figures[0]["matrix"]), -1)
        return [[None if np.isnan(cell) else float(cell) for cell in row] for row in rows]


@dataclass(frozen=True)
class Comparison:
    data: str
    protocol: str
    static: bool
    groups: tuple[Seeds, ...]

    @property
    def runs(self) -> list[Run]:
        return [run for group in self.groups for run in group.runs]

    @property
    def baseline(self) -> str:
        return "chance" if self.static else "recurrency"

    @property
    def fullest(self) -> Seeds:
        """The group that has got furthest, whose baseline is the one shown."""
        return max(self.groups, key=lambda group: _extent(group.runs[0], group.figures[0]))

    @property
    def title(self) -> str:
        names = " = ".join(dict.fromkeys(run.config.data for run in self.runs))
        updates = len(self.fullest.figures[0].get("updates", ()))
        after = f" after {counted(updates, 'update')}" * bool(updates)
        return names if self.static else f"{names}{after}, {self.protocol} protocol"


def comparison_key(run: Run) -> tuple[int, str, frozenset[str]]:
    """Equal for runs that are asked the same questions."""
    return content_of(run).facts, run.config.protocol, frozenset(run.config.settings.get("tasks", "").split(","))


def _extent(run: Run, figures: dict[str, Any]) -> tuple[int, int, int]:
    """How far a run has got: in snapshots, in tasks, and in cells of its matrix."""
    cells = sum(mrr is not None for row in figures.get("matrix", ()) for mrr in row)
    return run.learned(), len(figures.get("tasks", ())), cells


def comparisons(runs: Sequence[Run]) -> list[Comparison]:
    """Runs with nothing to show yet are left out. One that is part-way or unfilled is not averaged with whole ones."""
    sorted_out: dict[object, dict[str, list[tuple[Run, dict[str, Any]]]]] = defaultdict(dict)
    for run in runs:
        if (figures := describe(run)).get("score") is not None:
            config = run.config
            recipe = config.format, config.model, config.settings, content_of(run).groups, _extent(run, figures)
            sorted_out[comparison_key(run)].setdefault(json.dumps(recipe, sort_keys=True), []).append((run, figures))
    found = []
    for recipes in sorted_out.values():
        firsts = [min((run for run, _ in members), key=lambda run: run.config.created) for members in recipes.values()]
        config, rivals = firsts[0].config, tuple(map(_group, _names(firsts), recipes.values()))
        found.append(Comparison(config.data, config.protocol, config.entry.static, rivals))
    return found


def _names(runs: Sequence[Run]) -> list[str]:
    """A sweep's names say little, so its runs go by their model and the settings that set them apart."""

    def recipe(run: Run) -> str:
        rivals = [each.config.settings for each in runs if each.config.model == run.config.model]
        unusual = {
            key: value
            for key, value in run.config.settings.items()
            if 2 * sum(each.get(key) == value for each in rivals) <= len(rivals)
        }
        return recipe_words(run.config.model, unusual)

    names = [recipe(run) if run.name == name_in_sweep(run.config) else run.name for run in runs]
    return [name if names.count(name) == 1 else run.name for name, run in zip(names, runs, strict=True)]


def _group(name: str, members: Sequence[tuple[Run, dict[str, Any]]]) -> Seeds:
    # A seed repeats exactly, so counting it twice would only shrink the spread.
    runs, figures = zip(*{run.config.seed: (run, each) for run, each in reversed(members)}.values(), strict=True)
    label = name + f" ({counted(len(runs), 'seed')})" * (len(runs) > 1)
    if any(each["status"] != "finished" for each in figures):
        label += " (part-way)"
    elif figures[0].get("updates") and missing_cells(runs[0]):
        label += " (matrix not filled)"
    return Seeds(label, runs, figures)


def scores_table(comparison: Comparison, keys: Sequence[str]) -> pd.DataFrame:
    """For reading: the mean, and below it the standard deviation where a group has several seeds."""

    def cell(group: Seeds, *path: str) -> str | None:
        mean, spread = group.mean(*path), group.spread(*path)
        return None if mean is None else f"{mean:z.3f}" + ("" if spread is None else f"\n± {spread:.3f}")

    rows = [{"run": group.label} | {key: cell(group, key) for key in keys} for group in comparison.groups]
    rows.append({"run": f"{comparison.baseline}, the baseline"})
    rows[-1] |= {
        key: f"{mean:.3f}" for key in keys if (mean := comparison.fullest.mean(comparison.baseline, key)) is not None
    }
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def seeds_table(comparison: Comparison, keys: Sequence[str]) -> pd.DataFrame:
    """The numbers behind `scores_table`: a row for each run, with its own baseline's figures at the end."""
    rows = [
        {key: figures[key] for key in ("run", "data", "model", "protocol", "seed")}
        | {key: figures[key] for key in keys}
        | {
            f"{comparison.baseline}_{key}": beside[key]
            for key in keys
            if key in (beside := figures[comparison.baseline])
        }
        for group in comparison.groups
        for figures in group.figures
    ]
    return pd.DataFrame(rows)


def each_seed(comparison: Comparison, make: Callable[[Run], pd.DataFrame]) -> pd.DataFrame:
    """Every run's table, one below the other."""
    frames = {(run.name, run.config.seed): make(run) for run in comparison.runs}
    return pd.concat(frames, names=["run", "seed", None]).reset_index(level=["run", "seed"]).reset_index(drop=True)


def differing_settings(comparison: Comparison) -> pd.DataFrame:
    """One column a group. A setting that only some of the models have is listed if those disagree on it."""
    columns = {
        group.label: {"model": group.runs[0].config.model}
        | group.runs[0].config.settings
        | {"seed": ", ".join(sorted(str(run.config.seed) for run in group.runs))}
        for group in comparison.groups
    }
    rows = [
        {"setting": term(key)} | {label: setting_words(each[key]) for label, each in columns.items() if key in each}
        for key in dict.fromkeys(key for each in columns.values() for key in each)
        if len({str(each[key]) for each in columns.values() if key in each}) > 1
    ]
    return pd.DataFrame(rows, columns=["setting", *columns])


def setting_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def pooled(parts: Sequence[Sequence[dict[str, Any]]]) -> list[dict[str, Any]]:
    """The mean over seeds of one part of `breakdown`; the seeds answered the same queries."""
    averaged = ("mrr", "hits1", "hits3", "hits10", "interval")
    return [
        rows[0] | {key: np.mean([row[key] for row in rows], axis=0).tolist() for key in averaged}
        for rows in zip(*parts, strict=True)
    ]
