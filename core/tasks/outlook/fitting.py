"""Walking forward through time: at each origin learn from what has closed, recalibrate, forecast, and then look."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from ...data.dataset import Dataset
from ...errors import ChronopathError
from ...graph.facts import OBJECT, SUBJECT, Ints, Mask
from ...models.rates.history import CountedPast
from ...models.rates.model import RateModel
from ...models.rates.ranking import FactList, candidates, likeliest
from .baseline import DecayedCount
from .fitted import Backtest, Fitted, Issued, WindowScores
from .scores import score
from .timeline import Timeline, checksum
from .windows import TooShort, backtest_origins, can_learn

CPU = torch.device("cpu")
_LISTED = 200_000  # facts that are scored in a window, unless there are more linked pairs than that
_KEPT = 5_000  # of a past window's list. The last is kept whole, to be scored after an update
_TICKS_TO_CATCH_UP = 6  # so after each window, unless windows are only a few steps long
_FIRST_SHARE = 0.5  # of the whole work, that the first learning takes


@dataclass(frozen=True)
class FitProgress:
    stage: Literal["learning", "backtesting", "forecasting"]
    done: float  # of the whole, from 0 to 1


def fit(
    dataset: Dataset,
    horizon: int,
    seed: int = 0,
    device: torch.device = CPU,
    progress: Callable[[FitProgress], None] | None = None,
) -> Fitted:
    """Backtest, and forecast the window that follows the last fact."""
    if horizon < 1:
        raise ChronopathError(f"The horizon must be 1 or more, not {horizon}.")
    timeline, tell = Timeline(dataset, horizon), progress or (lambda _: None)
    plan = backtest_origins(dataset, timeline.times, horizon)
    if isinstance(plan, TooShort) and not can_learn(timeline.times, horizon):
        return Fitted(horizon, seed, checksum(dataset), plan, {})
    origins = [timeline.end] if isinstance(plan, TooShort) else [*plan, timeline.end]

    model, baseline = RateModel(len(dataset.relations), seed, device), DecayedCount(timeline)
    issued, windows, learned_at = {}, [], origins[0]
    for number, origin in enumerate(origins):
        history, is_last = timeline.history(origin), origin == timeline.end
        if number == 0:
            model.learn(history, lambda done: tell(FitProgress("learning", _FIRST_SHARE * done)))
        done = _FIRST_SHARE + (1 - _FIRST_SHARE) * number / len(origins)
        tell(FitProgress("forecasting" if is_last else "backtesting", done))
        if number and (is_last or origin - learned_at >= _TICKS_TO_CATCH_UP * timeline.timing.tick):
            model.learn(history)
            learned_at = origin
        recalibration = model.recalibration(history)
        triples, rates = likeliest(model, history, candidates(history), max(_LISTED, len(history.pairs)))
        ranking = FactList(triples, recalibration.probability(rates))
        kept = ranking if is_last else FactList(triples[:_KEPT].copy(), ranking.probability[:_KEPT].copy())
        issued[origin] = Issued(model.state(), recalibration, kept)
        if not is_last:
            windows.append(_score_window(timeline, history, ranking, baseline))
        del history  # or two would be in memory at once
    tell(FitProgress("forecasting", 1.0))
    backtest = plan if isinstance(plan, TooShort) else Backtest(tuple(windows))
    return Fitted(horizon, seed, checksum(dataset), backtest, issued)


def _score_window(timeline: Timeline, history: CountedPast, ranking: FactList, baseline: DecayedCount) -> WindowScores:
    def never_linked(triples: Ints) -> Mask:
        return ~np.isin(history.pair_key(triples[:, SUBJECT], triples[:, OBJECT]), history.pairs)

    window = timeline.window(history.now)
    happened = timeline.happened(window)
    came_true = np.isin(timeline.keys(ranking.triples), timeline.keys(happened))
    strangers, strangers_happened = never_linked(ranking.triples), int(never_linked(happened).sum())
    return WindowScores(
        window,
        len(happened),
        score(ranking.probability, came_true, len(happened)),
        *baseline.score(history.now),
        score(ranking.probability[strangers], came_true[strangers], strangers_happened),
        strangers_happened,
    )
