"""An outlook, its record and its surprises as JSON and as tables."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from ..data.dataset import Dataset
from ..errors import ChronopathError
from ..storage import JsonObject
from ..tasks.outlook.fitted import Backtest, Fitted
from ..tasks.outlook.forecasts import Forecast, Ground, Grounds
from ..tasks.outlook.outlook import FollowUp, Outlook
from ..tasks.outlook.scores import Band, ListScores
from ..tasks.outlook.windows import TooShort, Window
from ..tasks.ranking.prediction import named_fact
from .outlook_words import band_words, reason_words, record_words, too_short_words

FIGURES = ("average_precision", "precision_at_100", "brier_skill", "calibration_error")


def require_backtest(fitted: Fitted, dataset: Dataset) -> Backtest:
    if isinstance(fitted.backtest, TooShort):
        raise ChronopathError(too_short_words(dataset, fitted.horizon, fitted.backtest))
    return fitted.backtest


def require_forecast(fitted: Fitted, dataset: Dataset) -> Fitted:
    if not fitted.can_forecast:
        require_backtest(fitted, dataset)
    return fitted


def window_json(dataset: Dataset, window: Window) -> JsonObject:
    return {"origin": dataset.label(window.origin), "until": dataset.label(window.until)}


def forecast_json(dataset: Dataset, forecast: Forecast) -> JsonObject:
    subject, relation, object_ = forecast.triple
    names = dataset.entities[subject], dataset.relations[relation], dataset.entities[object_]
    return asdict(forecast) | dict(zip(forecast.triple._fields, names, strict=True))


def grounds_json(dataset: Dataset, grounds: Grounds) -> JsonObject:
    def evidence(each: Ground) -> JsonObject:
        facts = [named_fact(dataset, fact) for fact in each.facts]
        return {"kind": each.kind, "share": each.share, "facts": facts, "count": each.count}

    reasons = {"background": grounds.background, "evidence": list(map(evidence, grounds.evidence))}
    return forecast_json(dataset, grounds.forecast) | reasons


def terms_json(fitted: Fitted, dataset: Dataset, window: Window) -> JsonObject:
    """What every probability of an outlook is to be read with."""
    return window_json(dataset, window) | {"checked": fitted.checked, "record": record_words(dataset, fitted)}


def backtest_json(dataset: Dataset, backtest: Backtest) -> JsonObject:
    def scores(model: ListScores, baseline: ListScores, never_linked: ListScores) -> JsonObject:
        def plain(each: ListScores) -> JsonObject:
            return asdict(each) | {"calibration": list(map(asdict, each.calibration))}

        return plain(model) | {"baseline": plain(baseline), "never_linked": plain(never_linked)}

    windows = [
        window_json(dataset, each.window)
        | {"happened": each.happened, "never_linked_happened": each.never_linked_happened}
        | scores(each.scores, each.baseline, each.never_linked)
        for each in backtest.windows
    ]
    return {"windows": windows} | scores(backtest.scores, backtest.baseline, backtest.never_linked)


def follow_up_json(dataset: Dataset, follow_up: FollowUp) -> JsonObject:
    return window_json(dataset, follow_up.window) | {
        "closed": follow_up.closed,
        "seen_until": dataset.label(follow_up.seen_until),
        "checked": follow_up.checked,
        "scores": follow_up.scores and asdict(follow_up.scores),
        "facts": [forecast_json(dataset, each) for each in follow_up.forecasts],
    }


def forecasts_table(dataset: Dataset, listed: Sequence[Grounds], outlook: Outlook) -> pd.DataFrame:
    """With `happened` only for a past window. A probability that no backtest stands behind is called unchecked."""
    columns = ["subject", "relation", "object", "probability", "seen_before", *["happened"] * outlook.closed, "reason"]
    rows = [forecast_json(dataset, each.forecast) | {"reason": reason_words(dataset, each)} for each in listed]
    table = pd.DataFrame(rows, columns=columns)
    return table if outlook.checked else table.rename(columns={"probability": "unchecked_probability"})


def record_table(backtest: Backtest) -> pd.DataFrame:
    lists = {
        "the outlook": backtest.scores,
        "the decayed count (baseline)": backtest.baseline,
        "the outlook, on pairs never linked before": backtest.never_linked,
    }
    return pd.DataFrame([{"list": name, **_figures(scores)} for name, scores in lists.items()])


def windows_table(dataset: Dataset, backtest: Backtest) -> pd.DataFrame:
    rows = [
        window_json(dataset, each.window)
        | {
            "facts": each.happened,
            **_figures(each.scores),
            "baseline_average_precision": each.baseline.average_precision,
        }
        for each in backtest.windows
    ]
    return pd.DataFrame(rows)


def calibration_table(bands: Sequence[Band]) -> pd.DataFrame:
    rows = [(band_words(each), each.count, each.stated, each.observed) for each in bands]
    return pd.DataFrame(rows, columns=["given", "facts", "stated", "observed"])


def _figures(scores: ListScores) -> dict[str, float | None]:
    return {name: getattr(scores, name) for name in FIGURES}
