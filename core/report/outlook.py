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
from .outlook_words import (
    BACKGROUND,
    band_words,
    forecast_words,
    ground_words,
    reason_words,
    record_words,
    too_short_words,
    window_words,
)
from .words import counted, percent

FIGURES = ("average_precision", "precision_at_100", "brier_skill", "calibration_error")
_MEANINGS = (
    "Top 100 that happened\nThe share of each window's likeliest 100 facts that came true. Higher is better.",
    "Average precision\nIt is 1 if all that happened heads the list, and near 0 for a list in random order.",
    "Brier skill\nIt is 1 for perfect chances, and 0 for saying that nothing will happen.",
    "Calibration error\nThe usual gap between a chance of 5% or more and the share that happened. Lower is better.",
)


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
            return asdict(each) | {
                "calibration": list(map(asdict, each.calibration)),
                "pooled_calibration_error": each.pooled_calibration_error,
            }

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


def chances_table(dataset: Dataset, listed: Sequence[Forecast], checked: bool) -> pd.DataFrame:
    """For reading. It says what happened once that is known of any."""
    table = pd.DataFrame({"fact": [forecast_words(dataset, each) for each in listed]})
    if not all(each.seen_before for each in listed):
        table["seen before"] = ["yes" if each.seen_before else "never" for each in listed]
    table["chance" if checked else "unchecked chance"] = [each.probability for each in listed]
    if any(each.happened is not None for each in listed):
        table["happened"] = [each.happened for each in listed]
    return table


def shares_table(dataset: Dataset, grounds: Grounds, most: int | None = None) -> pd.DataFrame:
    """The `most` weightiest pieces of evidence, the rest as one, and the background. The shares add up to 1."""
    shown = grounds.evidence[:most]
    rows = [(each.share, ground_words(dataset, each)) for each in shown]
    if rest := grounds.evidence[len(shown) :]:
        rows.append((sum(each.share for each in rest), f"{counted(len(rest), 'smaller piece')} of evidence"))
    rows.append((grounds.background, f"The background: {BACKGROUND.lower()}"))
    return pd.DataFrame(rows, columns=["share", "evidence"])


def measures_table(backtest: Backtest) -> pd.DataFrame:
    """The outlook beside the baseline, with what each score means."""

    def cells(scores: ListScores) -> list[str]:
        others = scores.average_precision, scores.brier_skill, scores.calibration_error
        top = "–" if scores.precision_at_100 is None else percent(scores.precision_at_100)
        return [top, *("–" if each is None else f"{each:z.3f}" for each in others)]

    return pd.DataFrame({"score": _MEANINGS, "outlook": cells(backtest.scores), "baseline": cells(backtest.baseline)})


def past_table(dataset: Dataset, backtest: Backtest) -> pd.DataFrame:
    """`windows_table`, for reading."""
    return pd.DataFrame(
        {
            "window": window_words(dataset, each.window),
            "facts that happened": each.happened,
            "top 100 that happened": each.scores.precision_at_100,
            "the baseline's top 100": each.baseline.precision_at_100,
            "average precision": each.scores.average_precision,
            "the baseline's average precision": each.baseline.average_precision,
        }
        for each in backtest.windows
    )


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
    return pd.DataFrame(rows, columns=["band", "facts", "chance given", "share that happened"])


def _figures(scores: ListScores) -> dict[str, float | None]:
    return {name: getattr(scores, name) for name in FIGURES}
