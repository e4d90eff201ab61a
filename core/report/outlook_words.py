"""An outlook, its evidence and its record in plain words."""

from collections.abc import Iterable, Sequence

from ..data.dataset import Dataset, NamedFact
from ..graph.clock import SECONDS
from ..graph.facts import Fact
from ..tasks.outlook.fitted import Backtest, Fitted
from ..tasks.outlook.forecasts import Forecast, Ground, Grounds
from ..tasks.outlook.outlook import FollowUp, Outlook, Surprises
from ..tasks.outlook.scores import Band
from ..tasks.outlook.windows import TooShort, Window, clock_of
from .words import chance_words, clause, counted, fact_words, percent, when

_TELLING = 20  # facts, in a band whose record is worth a sentence
BACKGROUND = "How busy the two are, and what each usually does"


def window_words(dataset: Dataset, window: Window) -> str:
    first, last = (when(dataset, time).replace("T", " ") for time in (window.origin + 1, window.until))
    if clock_of(dataset).unit == "second" and window.until - window.origin >= SECONDS["hour"]:
        first, last = first[: -len(":SS")], last[: -len(":SS")]
    return first if first == last else f"{first} to {last}"


def forecast_words(dataset: Dataset, forecast: Forecast) -> str:
    subject, relation, object_ = forecast.triple
    return clause(dataset.entities[subject], dataset.relations[relation], dataset.entities[object_])


def coming_words(dataset: Dataset, fitted: Fitted) -> str:
    end = max(fitted.issued)
    return f"The window that follows the last fact is {window_words(dataset, Window(end, end + fitted.horizon))}."


def terms_words(outlook: Outlook, listed: Sequence[Forecast]) -> str:
    """What the figures of a list mean."""
    if not outlook.closed:
        return "The chance that each happens at least once in the window."
    right, expected = sum(bool(each.happened) for each in listed), sum(each.probability for each in listed)
    return f"The chance given as the window opened. {right} of {len(listed)} happened; it expected {expected:.1f}."


def asked_words(
    subject: str | None,
    relation: str | None,
    object: str | None,
    new: bool,
    without: Iterable[NamedFact],
    added: Iterable[NamedFact],
) -> list[str]:
    """What makes a list other than the outlook's own."""
    parts = {"subject": subject, "relation": relation, "object": object}
    only = [f"whose {part} is {name}" for part, name in parts.items() if name] + ["that never happened before"] * new
    changes = [(fact, "had not happened") for fact in without] + [(fact, "had happened") for fact in added]
    what_ifs = [
        f"What if: it supposes that {clause(s, r, o)} ({time[0]}) {change}." for (s, r, o, *time), change in changes
    ]
    return [f"Only facts {' and '.join(only)}."] * bool(only) + what_ifs


def outcome_words(dataset: Dataset, forecast: Forecast, checked: bool, before: float | None = None) -> str:
    """One forecast, with its chance `before` a what-if, and what came of it."""
    chance = chance_words(forecast.probability) + " (unchecked)" * (not checked)
    chance += "" if before is None else f" with the what-if, {chance_words(before)} without"
    outcome = {None: "", True: " It happened.", False: " It did not happen."}[forecast.happened]
    return f"{forecast_words(dataset, forecast)}: {chance}.{outcome}"


def groups_words(dataset: Dataset) -> str:
    if dataset.group_labels or dataset.regrouped:
        return "Groups are those that the data gives."
    return "Groups are read from names: “Police (Kenya)” would be in the group of “Kenya”."


def latest_hops(ground: Ground) -> list[Fact]:
    """A common neighbour's latest fact with either end. The latest two of all may be with the same end."""
    latest: dict[frozenset[int], Fact] = {}
    for fact in ground.facts:
        latest.setdefault(frozenset((fact.subject, fact.object)), fact)
    return list(latest.values())


def ground_words(dataset: Dataset, ground: Ground) -> str:
    latest = fact_words(dataset, ground.facts[0])
    if ground.kind == "link":
        return latest + f", and {counted(ground.count - 1, 'time')} before" * (ground.count > 1)
    if ground.through is not None:
        other_hop = fact_words(dataset, latest_hops(ground)[-1])
        return f"Both have dealt with {dataset.entities[ground.through]}: {latest}; {other_hop}"
    return f"{counted(ground.count, 'other fact')} between members of their groups, the latest being {latest}"


def reason_words(dataset: Dataset, grounds: Grounds) -> str:
    """The largest share, which may be the background."""
    if grounds.evidence and grounds.evidence[0].share >= grounds.background:
        return ground_words(dataset, grounds.evidence[0])
    return BACKGROUND


def band_words(band: Band) -> str:
    return f"{band.low * 100:.0f} to {band.high:.0%}"


def band_outcome_words(band: Band) -> str:
    return f"Of {counted(band.count, 'fact')} given {band_words(band)}, {percent(band.observed)} happened."


def calibration_words(bands: Sequence[Band]) -> str:
    few = f" A dot of fewer than {_TELLING} facts says little." * any(band.count < _TELLING for band in bands)
    return (
        "Each dot holds the facts that were given about the same chance; a larger dot holds more. On the dashed line, "
        f"they happened as often as it said. Below it, it promised too much.{few}"
    )


def verdict_words(backtest: Backtest) -> str:
    """By average precision, in the windows where something happened."""
    pairs = [(each.scores.average_precision, each.baseline.average_precision) for each in backtest.windows]
    wins = [ours > theirs for ours, theirs in pairs if ours is not None and theirs is not None]
    if not wins:
        return "Nothing happened in the past windows"
    return f"The outlook beat the baseline in {sum(wins)} of {counted(len(wins), 'window')}"


def backtest_words(dataset: Dataset, backtest: Backtest) -> str:
    period = window_words(dataset, Window(backtest.windows[0].window.origin, backtest.windows[-1].window.until))
    return (
        f"The past from {period} was cut into windows. Each was forecast from earlier facts alone, and compared with "
        "what happened. The baseline is a simple rule: what has happened often and lately will happen again. A "
        "window is won by average precision, and each score below is a mean over the windows."
    )


def never_linked_words(backtest: Backtest) -> str:
    strangers = sum(each.never_linked_happened for each in backtest.windows)
    happened, right = sum(each.happened for each in backtest.windows), backtest.never_linked.precision_at_100
    if not strangers:
        return "Every fact in these windows joined a pair that had been linked before."
    return (
        f"Of the {counted(happened, 'fact')} that happened, {strangers:,} ({percent(strangers / happened)}) joined a "
        "pair that no earlier fact had linked. The baseline cannot foresee those. "
        + (f"Of each window's likeliest 100 for such pairs, {percent(right)} happened." if right is not None else "")
    )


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
