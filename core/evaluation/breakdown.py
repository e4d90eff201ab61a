"""Where a score comes from: by novelty, relation and direction, and how well it is calibrated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Mask
from ..graph.view import View
from .metrics import Metrics, mrr_interval

NOVELTY = ("repeated fact", "known pair, new relation", "pair never linked", "new entity")
DIRECTIONS = ("object", "subject")


def novelty(view: View, examples: Ints) -> Ints:
    """Each example's place in NOVELTY, judged by the facts that its query sees."""
    horizon = view.horizon(examples[:, TIME])

    def seen(known: Ints, wanted: Ints) -> Mask:
        keys, first = np.unique(known, return_index=True)
        place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.asarray((keys[place] == wanted) & (view.edges[first[place], TIME] <= horizon))

    def pair(edges: Ints) -> Ints:
        return edges[:, SUBJECT] * view.entities + edges[:, OBJECT]

    def triple(edges: Ints) -> Ints:
        return pair(edges) * 2 * view.relations + edges[:, RELATION]

    sources = view.edges[:, SUBJECT]
    both_known = seen(sources, examples[:, SUBJECT]) & seen(sources, examples[:, OBJECT])
    cases = [seen(triple(view.edges), triple(examples)), seen(pair(view.edges), pair(examples)), both_known]
    return np.select(cases, [0, 1, 2], default=3)


def by_kind(ranks: Floats, kinds: Ints, labels: Sequence[str]) -> list[dict[str, Any]]:
    """Metrics and the MRR's interval for each kind that occurs."""
    parts = {labels[kind]: ranks[kinds == kind] for kind in np.unique(kinds)}
    return [{"name": name, **vars(Metrics.of(part)), "interval": mrr_interval(part)} for name, part in parts.items()]


def calibration(probability: Floats, correct: Mask, bins: int = 10) -> list[dict[str, float]]:
    """The first answer's stated probability against how often it was right."""
    place = np.minimum((probability * bins).astype(np.int64), bins - 1)
    return [
        {"stated": float(probability[mine].mean()), "observed": float(correct[mine].mean()), "queries": size}
        for number in range(bins)
        if (size := int(np.count_nonzero(mine := place == number)))
    ]
