"""An outlook, its evidence and its record in plain words."""

from ..data.dataset import Dataset
from ..tasks.outlook.fitted import Fitted
from ..tasks.outlook.forecasts import Forecast, Ground, Grounds
from ..tasks.outlook.outlook import FollowUp, Surprises
from ..tasks.outlook.scores import Band
from ..tasks.outlook.windows import TooShort, Window, clock_of
from .words import clause, counted, fact_words, percent, when

_TELLING = 20  # facts, in a band whose record is worth a sentence


def chance_words(probability: float) -> str:
    """Nothing that has yet to happen is certain."""
    return ">99%" if probability > 0.99 else percent(probability)


def window_words(dataset: Dataset, window: Window) -> str:
    first, last = when(dataset, window.origin + 1), when(dataset, window.until)
    return first if first == last else f"{first} to {last}"


def forecast_words(dataset: Dataset, forecast: Forecast) -> str:
    subject, relation, object_ = forecast.triple
    return clause(dataset.entities[subject], dataset.relations[relation], dataset.entities[object_])


def ground_words(dataset: Dataset, ground: Ground) -> str:
    latest = fact_words(dataset, ground.facts[0])
    if ground.kind == "link":
        return latest + f", and {counted(ground.count - 1, 'time')} before" * (ground.count > 1)
    if ground.through is not None:
        other_hop = fact_words(dataset, ground.facts[1])
        return f"Both have dealt with {dataset.entities[ground.through]}: {latest}; {other_hop}"
    return f"{counted(ground.count, 'other fact')} between their groups, the latest being {latest}"


def reason_words(dataset: Dataset, grounds: Grounds) -> str:
    """The largest share, which may be the background."""
    if grounds.evidence and grounds.evidence[0].share >= grounds.background:
        return ground_words(dataset, grounds.evidence[0])
    return "How busy the two are, and what each usually does"


def band_words(band: Band) -> str:
    return f"{band.low * 100:.0f} to {band.high:.0%}"


def record_words(dataset: Dataset, fitted: Fitted) -> str:
    """The track record in one sentence, about the highest statements of which there were enough to tell."""
    backtest = fitted.backtest
    if isinstance(backtest, TooShort):
        return f"These probabilities have not been checked. {too_short_words(dataset, fitted.horizon, backtest)}"
    tried = f"in {counted(len(backtest.windows), 'past window')} of {clock_of(dataset).duration(fitted.horizon)}"
    if not (bands := backtest.scores.calibration):
        return f"No fact was given 5% or more {tried}, so there is no record for such a probability."
    band = max(bands, key=lambda each: (min(each.count, _TELLING), each.low))
    if band.count < _TELLING:
        right = f"{round(band.observed * band.count)} happened, which is too few cases to judge by"
        return f"Of {counted(band.count, 'fact')} given {band_words(band)} {tried}, {right}."
    return f"Of {band.count:,} facts given {band_words(band)} {tried}, {percent(band.observed)} happened."


def too_short_words(dataset: Dataset, horizon: int, short: TooShort) -> str:
    duration = clock_of(dataset).duration
    if short.span < short.needed_span:
        need = f"It spans {duration(short.span)}, and would need {duration(short.needed_span)}"
        need += f" and more than {short.needed_facts} facts" * (short.facts <= short.needed_facts)
    else:
        need = f"It has {counted(short.facts, 'fact')} before its last two windows, and would need {short.needed_facts}"
    instead = f" A horizon of {duration(short.longest_horizon)} can be checked." if short.longest_horizon else ""
    return f"The log is too short to backtest a horizon of {duration(horizon)}. {need}.{instead}"


def unforeseeable_words(surprises: Surprises) -> str:
    """Empty if every fact could have been forecast."""
    if not surprises.unforeseeable:
        return ""
    return f"Left out: {counted(surprises.unforeseeable, 'fact')} with a name that was unknown when the window opened."


def follow_up_words(dataset: Dataset, follow_up: FollowUp) -> str:
    listed, window = follow_up.forecasts, window_words(dataset, follow_up.window)
    right, expected = sum(bool(each.happened) for each in listed), sum(each.probability for each in listed)
    opening = f"Of the {len(listed)} likeliest facts in the last outlook, for {window}, {right}"
    if follow_up.closed:
        return f"{opening} happened; it expected {expected:.1f}."
    return f"{opening} had happened by {when(dataset, follow_up.seen_until)}. The window is still open."
