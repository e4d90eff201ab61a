"""Runs side by side. Only runs on the same facts under the same protocol share an arena, and so an axis."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

import numpy as np
import pandas as pd

from ..runs.overview import describe
from ..runs.run import Run
from ..runs.sweep.plan import name_in_sweep, recipe_words
from .words import counted, term


@dataclass(frozen=True)
class Group:
    """Runs that differ only in seed, with what `describe` says of each."""

    label: str
    runs: tuple[Run, ...]
    figures: tuple[dict[str, Any], ...]

    def values(self, *keys: str) -> list[float]:
        """One figure of each run that has it; further keys look inside it."""
        found: list[Any] = list(self.figures)
        for key in keys:
            found = [each[key] for each in found if each.get(key) is not None]
        return found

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
class Arena:
    data: str
    protocol: str
    static: bool
    groups: tuple[Group, ...]


def arena_of(run: Run) -> tuple[str, ...]:
    """Equal for runs that are asked the same questions: an update or other tasks change those."""
    added = [run.summary(snapshot).get("update") for snapshot in range(run.learned())]
    updates = [(each["first"], each["last"], each["facts"]) for each in added if each]
    config = run.config
    return config.data, config.protocol, config.data_hash, str(config.settings.get("tasks")), str(updates)


def arenas(runs: Sequence[Run]) -> list[Arena]:
    """Runs with nothing to show yet are left out. One that is part-way is not averaged with whole ones."""
    sorted_out: dict[tuple[str, ...], dict[str, list[tuple[Run, dict[str, Any]]]]] = defaultdict(dict)
    for run in runs:
        if (figures := describe(run)).get("score") is not None:
            recipe = json.dumps(
                [run.config.model, run.config.settings, run.learned(), len(figures.get("tasks", ()))], sort_keys=True
            )
            sorted_out[arena_of(run)].setdefault(recipe, []).append((run, figures))
    found = []
    for (data, protocol, *_), recipes in sorted_out.items():
        firsts = [min((run for run, _ in members), key=lambda run: run.config.created) for members in recipes.values()]
        groups = list(map(_group, _names(firsts), recipes.values()))
        found.append(Arena(data, protocol, groups[0].runs[0].config.entry.static, tuple(groups)))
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


def _group(name: str, members: Sequence[tuple[Run, dict[str, Any]]]) -> Group:
    # A seed repeats exactly, so counting it twice would only shrink the spread.
    runs, figures = zip(*{run.config.seed: (run, each) for run, each in reversed(members)}.values(), strict=True)
    label = name + f" ({counted(len(runs), 'seed')})" * (len(runs) > 1)
    return Group(label + " (part-way)" * any(each["status"] != "finished" for each in figures), runs, figures)


def scores_table(arena: Arena, keys: Sequence[str]) -> pd.DataFrame:
    """Mean ± standard deviation where a group has several seeds."""

    def cell(group: Group, *path: str) -> str | None:
        mean, spread = group.mean(*path), group.spread(*path)
        return None if mean is None else f"{mean:.3f}" + ("" if spread is None else f" ± {spread:.3f}")

    rows = [{"run": group.label} | {key: cell(group, key) for key in keys} for group in arena.groups]
    baseline = "chance" if arena.static else "recurrency"
    whole = max(arena.groups, key=lambda group: group.runs[0].learned())
    beside = {key: whole.mean(baseline, key) for key in keys}
    rows.append({"run": f"{baseline}, the baseline"} | {k: f"{v:.3f}" if v else None for k, v in beside.items()})
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def differing_settings(arena: Arena) -> pd.DataFrame:
    """One column a group. A setting that only some of the models have is listed if those disagree on it."""
    columns = {
        group.label: {"model": group.runs[0].config.model}
        | group.runs[0].config.settings
        | {"seed": ", ".join(sorted(str(run.config.seed) for run in group.runs))}
        for group in arena.groups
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
