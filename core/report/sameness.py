"""Whether two runs hold the same facts, whatever their data sets are called and however the facts arrived."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..errors import ChronopathError
from ..runs.run import Run

_KNOWN: dict[object, "Digest"] = {}


class Digest(NamedTuple):
    """Sums of hashes, so neither the order of the rows nor the ids that it gave to names play a part."""

    facts: int  # with each one's snapshot and split
    groups: int


def data_digest(dataset: Dataset) -> Digest:
    entities, relations = _hashed(dataset.entities), _hashed(dataset.relations)
    subject, relation, object_, time = dataset.facts.T
    snapshot = np.searchsorted(dataset.ends, np.arange(len(time)), "right")
    facts = _total(entities[subject], relations[relation], entities[object_], time, snapshot, dataset.split)
    return Digest(facts, _total(entities, _hashed(dataset.labels_at(dataset.snapshots - 1))))


def run_digest(run: Run) -> Digest:
    """The facts are read once for all the runs that began with them, and once after each update."""
    key = run.config.data_hash, *((file, file.stat().st_mtime_ns) for file in run.additions())
    if key not in _KNOWN:
        try:
            _KNOWN[key] = data_digest(Run(run.folder).dataset)  # which is then freed
        except ChronopathError:
            return Digest(hash(run.folder), 0)  # facts that cannot be read are like no others
    return _KNOWN[key]


def _hashed(names: Sequence[str]) -> np.ndarray:
    return np.asarray(pd.util.hash_array(np.array(list(names), dtype=object)))


def _total(*columns: np.ndarray) -> int:
    return int(pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False).sum())
