"""Average precision and ranks among a few candidates. Ties count as they would on average in a random order."""

import numpy as np

from ...errors import ChronopathError
from ...graph.facts import Floats, Ints, Mask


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
