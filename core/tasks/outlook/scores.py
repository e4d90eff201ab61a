"""How well a list of forecasts did. No negatives are sampled, and a fact that is not listed was given no chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np

from ...graph.facts import Floats, Mask

_CUTS = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
_FIRST = 100


@dataclass(frozen=True)
class Band:
    """The statements from `low` up to `high`: their mean, and the share of them that happened."""

    low: float
    high: float
    stated: float
    observed: float
    count: int


@dataclass(frozen=True)
class ListScores:
    """A score is None where it has no meaning: nothing happened, or nothing was stated at 0.05 or more."""

    average_precision: float | None
    precision_at_100: float | None
    brier_skill: float | None
    calibration_error: float | None
    calibration: tuple[Band, ...]

    @property
    def pooled_calibration_error(self) -> float | None:
        """That of the bins as a chart shows them. Over several windows, chance moves it less than their mean error."""
        return calibration_error(self.calibration)


def score(probability: Floats, came_true: Mask, happened: int) -> ListScores:
    """Of a list [n], likeliest first, in a window where `happened` facts did, listed or not."""
    place = np.digitize(probability, _CUTS[:-1]) - 1
    bins = tuple(
        Band(low, high, float(probability[inside].mean()), float(came_true[inside].mean()), int(inside.sum()))
        for number, (low, high) in enumerate(pairwise(_CUTS))
        if (inside := place == number).any()
    )
    gain = 2 * probability[came_true].sum() - np.square(probability).sum()  # Σ y − Σ (p − y)²
    return ListScores(
        average_precision=average_precision(probability, came_true, happened) if happened else None,
        precision_at_100=float(came_true[:_FIRST].mean()) if len(came_true) else None,
        brier_skill=float(gain / happened) if happened else None,
        calibration_error=calibration_error(bins),
        calibration=bins,
    )


def average_precision(values: Floats, came_true: Mask, happened: int) -> float:
    """Values [n] may come in any order. Those that tie enter the list together."""
    everything, hits = np.sort(values), np.sort(values[came_true])
    precision = (len(hits) - np.searchsorted(hits, hits)) / (len(everything) - np.searchsorted(everything, hits))
    return float(precision.sum() / max(happened, 1))


def calibration_error(bins: Sequence[Band]) -> float | None:
    return fmean([abs(each.stated - each.observed) for each in bins], [each.count for each in bins]) if bins else None


def averaged(windows: Sequence[ListScores]) -> ListScores:
    """Each score's mean over the windows that have it, with the bins pooled."""

    def mean(values: list[float | None]) -> float | None:
        present = [value for value in values if value is not None]
        return fmean(present) if present else None

    def pooled(bins: list[Band]) -> Band:
        counts = [each.count for each in bins]
        stated, observed = (
            fmean([each.stated for each in bins], counts),
            fmean([each.observed for each in bins], counts),
        )
        return Band(bins[0].low, bins[0].high, stated, observed, sum(counts))

    by_cut = [[each for window in windows for each in window.calibration if each.low == low] for low in _CUTS]
    return ListScores(
        average_precision=mean([each.average_precision for each in windows]),
        precision_at_100=mean([each.precision_at_100 for each in windows]),
        brier_skill=mean([each.brier_skill for each in windows]),
        calibration_error=mean([each.calibration_error for each in windows]),
        calibration=tuple(pooled(bins) for bins in by_cut if bins),
    )
