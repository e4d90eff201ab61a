"""rate′ = a · rate^b, fitted on the latest closed windows, since a log's traffic changes faster than weights learn."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Mask, Singles

_WINDOW_WEIGHTS = 1.0, 0.3, 0.1  # of the latest closed window, and of the two before it
_NOTABLE = 0.02  # lower rates count in proportion, or their countless facts would decide for those that lists show
_PRIOR = np.diag([2.0, 20.0])  # the precision with which log a is held to 0, and b to 1
_LEAST_POWER = 0.05  # above 0, so that the order of facts is kept


class Recalibration(NamedTuple):
    a: float = 1.0
    b: float = 1.0

    def probability(self, rate: Floats | Singles) -> Floats:
        return -np.expm1(-self.a * rate.astype(np.float64) ** self.b)


def recalibrate(rate: Floats, happened: Mask, weight: Floats) -> Recalibration:
    """The likeliest a and b for positive rates [n], by Fisher scoring."""
    weight = weight * np.minimum(rate / min(_NOTABLE, np.quantile(rate, 0.95)), 1)
    inputs = np.column_stack([np.ones(len(rate)), np.log(rate)])
    unchanged = np.array([0.0, 1.0])
    fitted = unchanged.copy()
    for _ in range(50):
        new_rate = np.exp(np.clip(inputs @ fitted, -40, 4))
        ratio = new_rate / np.expm1(new_rate)
        slope = inputs.T @ (weight * np.where(happened, ratio, -new_rate)) - _PRIOR @ (fitted - unchanged)
        step = np.linalg.solve((inputs.T * (weight * new_rate * ratio)) @ inputs + _PRIOR, slope)
        fitted += step / max(1.0, np.abs(step).max())
        fitted[1] = max(fitted[1], _LEAST_POWER)
        if np.abs(step).max() < 1e-4:
            break
    return Recalibration(float(np.exp(fitted[0])), float(fitted[1]))


def closed_windows(now: int, first_time: int, horizon: int) -> dict[int, float]:
    """The origin and the weight of each window to recalibrate on, if it had facts before it."""
    windows = {now - back * horizon: weight for back, weight in enumerate(_WINDOW_WEIGHTS, 1)}
    return {origin: weight for origin, weight in windows.items() if origin >= first_time}
