"""Whether a log's times of day say anything. If they are noise, its facts are counted in days.

Noise costs a forecast the day's other true answers, which are filtered out only if they have the very same time.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints, as_edges
from .log import Log, distinct_rows

_SAMPLE = 200_000  # the latest facts
_ENOUGH_DAYS = 20
_SLIGHT = 0.01  # of the facts


def without_noise(log: Log) -> Log:
    """The same log, in days if its times of day are noise."""
    if not log.clock or (per_day := log.clock.per_day) == 1:
        return log
    sample, days = log.facts[-_SAMPLE:], len(pd.unique(log.facts[:, TIME] // per_day))
    if days < _ENOUGH_DAYS or _gives_clues(sample, per_day) or _has_order(sample, per_day):
        return log
    facts = log.facts // np.array([1, 1, 1, per_day], dtype=np.int64)
    rows = distinct_rows(facts, len(log.entities), len(log.relations), log.split)
    notes = [f"The times of day show no pattern, so facts are counted in days. --step {log.clock.unit} keeps them."]
    if merged := len(facts) - len(rows):
        notes.append(f"Rows that repeat a fact of the same day, and count once: {merged:,}.")
    return replace(
        log,
        facts=facts[rows],
        clock=replace(log.clock, unit="day"),
        split=None if log.split is None else log.split[rows],
        origin=log.origin | {"notes": log.origin["notes"] + notes, "duplicates": log.origin["duplicates"] + merged},
        place=lambda fact: log.place(int(rows[fact])),
    )


def _gives_clues(facts: Ints, per_day: int) -> bool:
    """Whether seeing the earlier part of a day would gain more answers than the lost filter would cost."""
    edges = pd.DataFrame(as_edges(facts), columns=["source", "relation", "target", "time"])
    edges["day"] = edges["time"] // per_day
    habitual = edges.groupby(["source", "relation", "target"])["day"].transform("min") < edges["day"]
    announced = edges.groupby(["source", "target", "day"])["time"].transform("min") < edges["time"]
    rivalled = edges.groupby(["source", "relation", "day"])["target"].transform("nunique") > 1
    return bool((announced & ~habitual).mean() > max((rivalled & habitual).mean() / 2, _SLIGHT))


def _has_order(facts: Ints, per_day: int) -> bool:
    """Whether what an entity does next that day, and how soon, differs from a log with each day's times shuffled."""
    shuffled, random = facts.copy(), np.random.default_rng(0)
    shuffled[np.lexsort((random.random(len(facts)), facts[:, TIME] // per_day)), TIME] = facts[:, TIME]
    for real, by_chance in zip(_successions(facts, per_day), _successions(shuffled, per_day), strict=True):
        kinds, kind = np.unique(np.concatenate([real, by_chance]), return_inverse=True)
        ours, theirs = (np.bincount(part, minlength=len(kinds)) for part in np.split(kind, [len(real)]))
        common = ours + theirs >= 10
        chi_squared, degrees = ((ours - theirs)[common] ** 2 / (ours + theirs)[common]).sum(), common.sum()
        if chi_squared > 2 * (degrees + 5 * np.sqrt(2 * degrees)):  # twice, as each fact is seen from both ends
            return True
    return False


def _successions(facts: Ints, per_day: int) -> tuple[Ints, Ints]:
    """For each edge that follows another of its source's on one day: their two relations, and the size of the gap."""
    edges = as_edges(facts)
    edges = edges[np.lexsort((edges[:, TIME], edges[:, SUBJECT]))]
    follows = (np.diff(edges[:, SUBJECT]) == 0) & (np.diff(edges[:, TIME] // per_day) == 0)
    before, after = edges[:-1][follows], edges[1:][follows]
    gap, same_pair = after[:, TIME] - before[:, TIME], before[:, OBJECT] == after[:, OBJECT]
    relations = before[:, RELATION] * (edges[:, RELATION].max() + 1) + after[:, RELATION]
    return (2 * relations + same_pair)[gap > 0], 2 * np.log2(1 + gap).astype(np.int64) + same_pair
