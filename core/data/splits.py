"""The two protocols, and how each divides a snapshot."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..graph.facts import Ints

Protocol = Literal["completion", "forecast"]
Split = NDArray[np.int8]

TRAIN, VALID, TEST = range(3)


def split_at_random(size: int, seed: int, snapshot: int) -> Split:
    """The paper's 3:1:1."""
    place = np.random.default_rng([seed, snapshot]).permutation(size)
    return np.digitize(place, [size - 2 * (size // 5), size - size // 5]).astype(np.int8)


def split_by_time(times: Ints) -> Split:
    """About 8:1:1 of sorted `times`, cut between times.

    With two distinct times there is no validation set, and with one there is only a training set.
    """
    cuts = np.flatnonzero(np.diff(times)) + 1
    split = np.full(len(times), TRAIN, dtype=np.int8)
    if len(cuts):
        usable = cuts[1:] if len(cuts) > 1 else cuts
        test = usable[np.abs(usable - 0.9 * len(times)).argmin()]
        if len(earlier := cuts[cuts < test]):
            split[earlier[np.abs(earlier - 0.8 * len(times)).argmin()] :] = VALID
        split[test:] = TEST
    return split


def split_snapshots(times: Ints, ends: tuple[int, ...], protocol: Protocol, seed: int = 0) -> Split:
    return np.concatenate(
        [
            split_by_time(part) if protocol == "forecast" else split_at_random(len(part), seed, snapshot)
            for snapshot, part in enumerate(np.split(times, ends[:-1]))
        ]
    )
