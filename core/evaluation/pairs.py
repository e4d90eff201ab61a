"""Held-out pairs among false ones: average precision, and ranks. Ties count as they would in a random order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import TEST
from ..errors import ChronopathError
from ..graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints, Mask
from ..models.finders.task import false_pairs, pairs_of


@dataclass(frozen=True, eq=False)
class Pairs:
    """The false pairs depend on the data alone, so all models and seeds sit the same exam."""

    true: Ints  # [n, 2]
    false: Ints  # [m, 2], for fact prediction: the published ones, or else `rivals`
    rivals: Ints  # [k, 2], for link prediction
    owner: Ints  # [k], the true pair whose head each rival has

    @classmethod
    def of(cls, dataset: Dataset, relation: int, split: int = TEST) -> Self:
        """A validation exam is made without a look at the test facts."""
        true = pairs_of(dataset.part(0, split), relation)
        truth = pairs_of(dataset.facts[dataset.split <= split], relation)
        owner, rivals = false_pairs(true, truth, len(dataset.entities), np.random.default_rng([split, relation]))
        published = dataset.negatives[dataset.negatives[:, RELATION] == relation][:, [SUBJECT, OBJECT]]
        return cls(true, published if split == TEST and len(published) else rivals, rivals, owner)

    def fact_map(self, scores: Floats) -> float:
        """From the scores of `true`, then `false`."""
        return average_precision(scores, np.arange(len(scores)) < len(self.true))

    def link_figures(self, scores: Floats) -> dict[str, float]:
        """From the scores of `true`, then `rivals`."""
        return link_metrics(scores[: len(self.true)], scores[len(self.true) :], self.owner)


def average_precision(scores: Floats, true: Mask) -> float:
    _require_numbers(scores)
    _, tie, size = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(tie, true)
    before, hits_before = np.cumsum(size) - size, np.cumsum(hits) - hits
    tie = np.sort(tie)
    place = np.arange(len(scores))
    # A true pair at this place has, on average, this many true pairs of its own tie above it.
    above = (place - before[tie]) * ((hits - 1) / np.maximum(size - 1, 1))[tie]
    return float(((hits / size)[tie] * (hits_before[tie] + above + 1) / (place + 1)).sum() / true.sum())


def link_metrics(true_scores: Floats, false_scores: Floats, owner: Ints) -> dict[str, float]:
    """Each true tail [n] is ranked among the false tails [m] that it is the `owner` [m] of."""
    _require_numbers(np.append(true_scores, false_scores))
    best, worst = (
        1 + np.bincount(owner, beats(false_scores, true_scores[owner]), minlength=len(true_scores))[:, None]
        for beats in (np.greater, np.greater_equal)
    )
    rank = np.arange(1, worst.max() + 1)
    chance = (((best <= rank) & (rank <= worst)) / (worst - best + 1)).mean(axis=0)
    return {
        "link_mrr": float(chance @ (1 / rank)),
        "link_hits1": float(chance[0]),
        "link_hits10": float(min(chance[:10].sum(), 1)),
    }


def _require_numbers(scores: Floats) -> None:
    if not np.isfinite(scores).all():
        raise ChronopathError("The model's scores are not numbers. Lower learning_rate and train again.")
