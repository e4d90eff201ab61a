"""From a model's own probabilities to those that it states, so that its first answer is right as often as it says.

Validation queries give a rising curve from the first answer's own probability to how often it was right. To meet
the curve, a query's distribution is mixed with an even one, or with a sharper copy of itself. Both keep its order,
and an entity that the model rules out stays ruled out.
"""

from typing import NamedTuple

import numpy as np

from ..graph.facts import Floats, Ints, Mask
from .answers import Scores

_KNOTS = np.linspace(-6, 6, 25)  # in log odds
_TRUST = 50  # over the number of queries, this many more at each knot take the model at its word
_ENOUGH = 500  # queries; earlier snapshots' make up no more than this, since each model errs in its own way
_KEPT = 0.02  # the least share of the model's own distribution, so that a what-if always shows
_SHARPER = 4  # a power


def _log_odds(probability: Floats) -> Floats:
    bounded = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.asarray(np.clip(np.log(bounded / (1 - bounded)), _KNOTS[0], _KNOTS[-1]))


def _rising(values: Floats, weights: Floats) -> Floats:
    """Isotonic regression: the highest, over starts up to i, of the lowest mean that runs from there past i."""
    weight, total = (np.append(0, np.cumsum(each)) for each in (weights, weights * values))
    return np.array(
        [
            ((total[i:, None] - total[:i]) / (weight[i:, None] - weight[:i])).min(axis=0).max()
            for i in range(1, len(total))
        ]
    )


class Calibration(NamedTuple):
    """For the validation queries nearest each knot [3, knots]: their number, their log odds summed, and their hits."""

    tally: Floats = np.zeros((3, len(_KNOTS)))  # which changes nothing

    def learned(self, top: Floats, right: Mask | Floats) -> "Calibration":
        """From first answers' own probabilities [n], and whether each was right, or its share of a hit."""
        odds = _log_odds(top)
        knot = np.abs(odds[:, None] - _KNOTS).argmin(axis=1)
        fresh = np.array([np.bincount(knot, each, len(_KNOTS)) for each in (np.ones_like(top), odds, right)])
        room = np.clip((_ENOUGH - len(top)) / max(self.tally[0].sum(), 1), 0, 1)
        return Calibration(fresh + room * self.tally) if len(top) else self

    def stated_top(self, scores: Scores, top: Floats) -> Floats:
        """What is stated for each query's first answer [B], whose own probability is `top`."""
        if not self.tally.any():
            return top
        ruled_out = np.diff(np.searchsorted(np.flatnonzero(scores.probability == 0), scores.offsets))
        scale, even = self._mixture(top, top, scores.power_sum(_SHARPER), len(scores.prior) - ruled_out)
        return scale * top + even

    def stated(self, probability: Floats) -> tuple[Floats, Floats]:
        """For one query [entities]: what is stated, and the factor for each entity's paths. The rest is background."""
        if not self.tally.any():
            return probability, np.ones_like(probability)
        top, power_sum = probability.max(keepdims=True), (probability**_SHARPER).sum(keepdims=True)
        scale, even = self._mixture(probability, top, power_sum, int(np.count_nonzero(probability)))
        return scale * probability + even * (probability > 0), scale

    def _mixture(self, own: Floats, top: Floats, power_sum: Floats, entities: Ints | int) -> tuple[Floats, Floats]:
        """`own` probabilities are stated as scale * own + even."""
        wanted = self._curve(top)
        sharpen = wanted > top
        entities, power_sum = np.maximum(entities, 1), np.where(top > 0, power_sum, 1)  # all may be ruled out
        furthest = np.where(sharpen, top**_SHARPER / power_sum, 1 / entities)
        with np.errstate(divide="ignore", invalid="ignore"):  # an even distribution has nowhere to go
            share = np.nan_to_num((wanted - top) / (furthest - top)).clip(0, 1 - _KEPT)
        return 1 - share + share * sharpen * own ** (_SHARPER - 1) / power_sum, share * ~sharpen / entities

    def _curve(self, top: Floats) -> Floats:
        as_stated = np.array([np.ones_like(_KNOTS), _KNOTS, 1 / (1 + np.exp(-_KNOTS))])
        queries, odds, hits = self.tally + as_stated * _TRUST / self.tally[0].sum()
        odds /= queries
        beyond_kept = _rising(hits / queries - _KEPT / (1 + np.exp(-odds)), queries)
        return np.asarray(_KEPT * top + np.interp(_log_odds(top), odds, beyond_kept))
