"""The work to be timed: a user's log, the file that comes next, and some questions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.catalogue import load_dataset
from core.report.tables import facts_table

GENERATED = "generated"
TEN_ICEWS18S, FACTS_PER_ENTITY, RELATIONS, DAYS = 4_685_580, 20, 256, 1000
_HELD_BACK, _QUESTIONS = 0.05, 4


@dataclass(frozen=True)
class Workload:
    log: Path
    next_file: Path
    facts: list[tuple[str, str, str, str]]  # recent ones: each gives a query, and is left out in its what-if
    time: str  # of the queries, just after the log


def workload(data: str, folder: Path) -> Workload:
    """A benchmark as CSV files. Questions are drawn from facts, so busy entities come as often as in the data."""
    if data == GENERATED:
        table = _generated(TEN_ICEWS18S)
    else:
        dataset = load_dataset(data)
        table = facts_table(dataset, dataset.facts.tolist()).astype(str)
    time = table["time"].sort_values().iloc[int((1 - _HELD_BACK) * len(table))]
    log, files = table[table["time"] < time], (folder / "log.csv", folder / "next.csv")
    log.to_csv(files[0], index=False)
    table[table["time"] >= time].to_csv(files[1], index=False)
    recent = log[log["time"] == log["time"].max()].sample(frac=1, random_state=0).drop_duplicates("subject")
    return Workload(*files, list(recent.head(_QUESTIONS).itertuples(index=False, name=None)), time)


def _generated(facts: int) -> pd.DataFrame:
    """Distinct facts in no order. Entities keep arriving, a few are hubs, and half the facts link a pair again."""
    random, entities, drawn = np.random.default_rng(0), facts // FACTS_PER_ENTITY, int(1.1 * facts)
    day = random.integers(DAYS, size=drawn)
    arrived = entities * (0.3 + 0.7 * (day + 1) / DAYS)
    subject, object_ = (arrived * random.random((2, drawn)) ** 3).astype(np.int64)
    subject[:entities] = np.arange(entities)
    day[:entities] = np.maximum(day[:entities], (subject[:entities] / entities - 0.3) / 0.7 * (DAYS - 1))
    again = np.arange(drawn // 2, drawn)
    earlier = random.integers(drawn // 2, size=len(again))
    subject[again], object_[again] = subject[earlier], object_[earlier]
    day[again] = day[earlier] + random.geometric(0.05, len(again))
    relation = (RELATIONS * random.random(drawn) ** 2).astype(np.int64)
    rows = pd.DataFrame({"subject": subject, "relation": relation, "object": object_, "time": day})
    rows = rows[rows["time"] < DAYS].drop_duplicates().head(facts).sample(frac=1, random_state=0)
    names = pd.Index([f"Entity {number}" for number in range(entities)])
    labels = {
        "subject": names,
        "relation": pd.Index([f"relation {number}" for number in range(RELATIONS)]),
        "object": names,
        "time": pd.date_range("2020-01-01", periods=DAYS).astype(str),
    }
    return pd.DataFrame({role: labels[role].take(rows[role].to_numpy()) for role in labels})
