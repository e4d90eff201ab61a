"""Facts that arrived after a data set was made: one more snapshot, stored apart so that it costs only its own size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from ..graph.facts import Ints
from ..graph.names import Names
from ..storage import load_arrays, pack_json, save_arrays, unpack_json
from .dataset import Dataset
from .reading import UpdateReport
from .splits import Split


@dataclass(frozen=True, eq=False)
class Addition:
    snapshot: int  # the one that it becomes
    facts: Ints  # [n, 4], by time
    split: Split
    entities: tuple[str, ...]  # the new ones, whose ids follow the known ones
    relations: tuple[str, ...]
    group_labels: tuple[str, ...]  # one for each new entity, or none
    report: UpdateReport
    regrouped: tuple[tuple[int, str], ...] = ()  # known entities, each with its new group
    basis: str = ""  # the fingerprint of the data set whose ids it continues

    def save(self, path: Path) -> None:
        about = {key: value for key, value in vars(self).items() if key not in ("facts", "split")}
        save_arrays(path, {"facts": self.facts, "split": self.split, "about": pack_json(about)})

    @classmethod
    def load(cls, path: Path) -> "Addition":
        arrays = load_arrays(path)
        about = unpack_json(arrays["about"])
        about |= {key: tuple(about[key]) for key in ("entities", "relations", "group_labels")}
        about["regrouped"] = tuple(map(tuple, about.get("regrouped", ())))
        return cls(facts=arrays["facts"], split=arrays["split"], **about)


def extended(dataset: Dataset, additions: Sequence[Addition]) -> Dataset:
    """No earlier fact, id or snapshot changes."""
    if not additions:
        return dataset
    parts: list[Dataset | Addition] = [dataset, *additions]
    labels = [label for part in parts for label in part.group_labels or [""] * len(part.entities)]
    return replace(
        dataset,
        facts=np.concatenate([part.facts for part in parts]),
        split=np.concatenate([part.split for part in parts]),
        entities=Names(name for part in parts for name in part.entities),
        relations=Names(name for part in parts for name in part.relations),
        ends=(*dataset.ends[:-1], *accumulate(len(part.facts) for part in parts)),
        group_labels=tuple(labels) if any(labels) else (),
        regrouped=(*dataset.regrouped, *((each.snapshot, *move) for each in additions for move in each.regrouped)),
    )
