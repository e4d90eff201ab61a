"""Runs side by side. Only runs on the same facts under the same protocol share a comparison, and so an axis."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

import pandas as pd

from ..errors import ChronopathError
from ..jobs.sweep.plan import name_in_sweep, recipe_words
from ..runs.run import Run
from ..tasks.pairs.results import PairResults
from ..tasks.ranking.results import RankingResults
from ..tasks.registry import results_of
from ..tasks.task import Results
from .sameness import run_digest
from .words import counted, term


class Spread(NamedTuple):
    mean: float
    sd: float | None  # None for one seed

    def __str__(self) -> str:
        return f"{self.mean:z.3f}" + ("" if self.sd is None else f" ± {self.sd:.3f}")


@dataclass(frozen=True)
class Seeds:
    """The results of runs that differ only in seed and have taken the same tests."""

    label: str
    results: tuple[Results, ...]

    @property
    def runs(self) -> list[Run]:
        return [each.run for each in self.results]

    def spread(self, key: str) -> Spread | None:
        """None unless every seed has the figure."""
        values = [value for each in self.results if (value := each.figures.get(key)) is not None]
        if len(values) < len(self.results):
            return None
        return Spread(fmean(values), stdev(values) if len(values) > 1 else None)


@dataclass(frozen=True)
class Comparison:
    groups: tuple[Seeds, ...]
    guests: tuple[Seeds, ...] = ()  # the last of the groups: rankers that took the path finders' fact test too

    @property
    def runs(self) -> list[Run]:
        return [run for group in self.groups for run in group.runs]

    @property
    def fullest(self) -> Results:
        """Those of the run that has got furthest, whose baseline is the one shown."""
        hosts = (group.results[0] for group in self.groups if group not in self.guests)
        return max(hosts, key=lambda results: results.extent)

    @property
    def protocol(self) -> str:
        return self.runs[0].config.protocol

    @property
    def title(self) -> str:
        names, updates = " = ".join(dict.fromkeys(run.config.data for run in self.runs)), self.fullest.run.additions()
        return names + f" after {counted(len(updates), 'update')}" * bool(updates) + f", {self.fullest.setting}"


def comparison_key(run: Run) -> tuple[int, str, str, frozenset[str]]:
    """Equal for runs that are asked the same questions."""
    tasks = frozenset(run.config.settings.get("tasks", "").split(","))
    return run_digest(run).facts, run.config.protocol, run.config.entry.task, tasks


def share_a_test(one: Run, other: Run) -> bool:
    return comparison_key(one) == comparison_key(other) or _is_guest(one, other) or _is_guest(other, one)


def _is_guest(ranker: Run, finder: Run) -> bool:
    """False pairs are drawn by their ids, so the facts must be numbered alike too."""
    kinds = ranker.config.entry.task, finder.config.entry.task
    return (
        kinds == ("ranking", "pairs") and ranker.config.data_hash == finder.config.data_hash and not ranker.additions()
    )


def comparisons(runs: Sequence[Run]) -> list[Comparison]:
    """Runs with nothing to show yet are left out. One that is part-way or unfilled is not averaged with whole ones."""
    sorted_out: dict[object, dict[str, list[Results]]] = defaultdict(dict)
    for run in runs:
        with suppress(ChronopathError):
            if (results := results_of(run)).score is not None:
                config = run.config
                recipe = config.format, config.model, config.settings, run_digest(run).groups, results.extent
                sorted_out[comparison_key(run)].setdefault(json.dumps(recipe, sort_keys=True), []).append(results)
    found = []
    for recipes in sorted_out.values():
        firsts = [min((each.run for each in seeds), key=lambda run: run.config.created) for seeds in recipes.values()]
        found.append(Comparison(tuple(map(_seeds, _names(firsts), recipes.values()))))
    return sorted((_with_guests(comparison, found) for comparison in found), key=lambda each: not each.guests)


def _with_guests(comparison: Comparison, found: Sequence[Comparison]) -> Comparison:
    """Each has its fact MAP on just the tasks that the path finders were tested on."""
    if not isinstance(host := comparison.fullest, PairResults):
        return comparison
    tested = [row["relation"] for row in host.to_json()["tasks"] if row["test_pairs"]]
    guests = tuple(
        Seeds(group.label, tuple(each.on_tasks(tested) for each in group.results if isinstance(each, RankingResults)))
        for other in found
        for group in other.groups
        if _is_guest(group.runs[0], host.run)
    )
    return Comparison(comparison.groups + guests, guests)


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


def _seeds(name: str, members: Sequence[Results]) -> Seeds:
    # A seed repeats exactly, so counting it twice would only shrink the spread.
    results = tuple({each.run.config.seed: each for each in reversed(members)}.values())
    qualifier = "part-way" if any(each.run.status() != "finished" for each in results) else results[0].qualifier
    return Seeds(name + f" ({len(results)} seeds)" * (len(results) > 1) + f" ({qualifier})" * bool(qualifier), results)


def means_table(comparison: Comparison) -> pd.DataFrame:
    """For reading: the mean, and below it the standard deviation where a group has several seeds."""
    fullest = comparison.fullest
    rows = {group.label: {key: group.spread(key) for key in fullest.columns} for group in comparison.groups}
    beside = {key: Spread(value, None) for key in fullest.columns if (value := fullest.baseline.get(key)) is not None}
    rows[f"{fullest.baseline_name}, the baseline"] = {key: beside.get(key) for key in fullest.columns}
    table = pd.DataFrame(
        {"run": label} | {key: str(spread).replace(" ", "\n", 1) for key, spread in row.items() if spread}
        for label, row in rows.items()
    )
    return table[[key for key in ("run", *fullest.columns) if key in table]]


def seeds_table(comparison: Comparison) -> pd.DataFrame:
    """The numbers behind `means_table`: a row for each run, with its own baseline's figures at the end."""
    return pd.DataFrame(
        {"run": each.run.name}
        | each.run.config.model_dump(include={"data", "model", "protocol", "seed"})
        | {key: each.figures[key] for key in each.columns}
        | {f"{each.baseline_name}_{key}": each.baseline[key] for key in each.columns if key in each.baseline}
        for group in comparison.groups
        for each in group.results
    )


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


def setting_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
