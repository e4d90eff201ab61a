"""Signs that a score will look better than the model is."""

import numpy as np
import pandas as pd

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints
from ..dataset import Dataset
from .cells import listed, quoted

_SAMPLE = 100_000
_FEW = 10  # facts; a relation with fewer shows nothing
_NEARLY_ALL = 0.8
_LISTED = 3


def leakage_warnings(dataset: Dataset) -> list[str]:
    facts = dataset.facts
    sample = facts[np.random.default_rng(0).permutation(len(facts))[:_SAMPLE]]
    return _mirrored(dataset, sample) + _repeated(dataset, sample)


def _mirrored(dataset: Dataset, sample: Ints) -> list[str]:
    """Relations whose facts (a, r, b, t) nearly all come with (b, r', a, t), for one r'."""
    facts, sample = dataset.facts, sample[sample[:, SUBJECT] != sample[:, OBJECT]]
    asked = pd.DataFrame({"key": _key(sample[:, [OBJECT, SUBJECT, TIME]]), "relation": sample[:, RELATION]})
    known = pd.DataFrame({"key": _key(facts[:, [SUBJECT, OBJECT, TIME]]), "mirror": facts[:, RELATION]})
    pairs = asked.merge(known[known["key"].isin(asked["key"])])[["relation", "mirror"]].to_numpy()
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    shares = counts / np.bincount(sample[:, RELATION])[pairs[:, 0]]
    found: dict[frozenset[int], str] = {}
    for row in np.argsort(-counts, kind="stable"):
        if counts[row] >= _FEW and shares[row] >= _NEARLY_ALL:
            relation, mirror = (quoted(dataset.relations[number]) for number in pairs[row])
            words = f"{relation} by {'itself' if relation == mirror else mirror} ({shares[row]:.0%})"
            found.setdefault(frozenset(pairs[row]), words)
    if not found:
        return []
    effect = "A held-out fact can be read off its mirror, which flatters the score"
    if dataset.protocol == "forecast":
        effect = "Each such event is tested twice, and under the completion protocol its mirror would give it away"
    mirrors = listed(list(found.values()), _LISTED)
    return [f"Facts are mirrored by an inverse relation: {mirrors}. {effect}. Keep one direction."]


def _repeated(dataset: Dataset, sample: Ints) -> list[str]:
    """Facts that also held at the time before."""
    steps = np.unique(dataset.facts[:, TIME])
    earlier = sample[sample[:, TIME] > steps[0]]
    earlier[:, TIME] = steps[np.searchsorted(steps, earlier[:, TIME]) - 1]
    keys, known = pd.Series(_key(earlier)), pd.Series(_key(dataset.facts))
    held = keys.isin(known[known.isin(keys)]).to_numpy()
    sizes, counts = np.bincount(earlier[:, RELATION]), np.bincount(earlier[:, RELATION], held)
    steady = [
        f"{quoted(dataset.relations[relation])} ({counts[relation] / sizes[relation]:.0%})"
        for relation in np.argsort(-counts, kind="stable")
        if counts[relation] >= max(_FEW, _NEARLY_ALL * sizes[relation])
    ]
    if not steady and held.sum() < max(_FEW, len(held) / 2):
        return []
    return [
        f"Facts are repeated at every step: {held.mean():.0%} also held at the time before"
        f"{', above all ' + listed(steady, _LISTED) if steady else ''}. Copying the last step scores well on them, "
        "so compare the score with recurrency's."
    ]


def _key(rows: Ints) -> Ints:
    """A 64-bit hash of each row."""
    key = np.zeros(len(rows), dtype=np.uint64)
    for column in rows.T:
        key = pd.util.hash_array(key + column.astype(np.uint64))
    return key.view(np.int64)
