"""An outlook, its reasons and its record as one HTML file. It has no script, so it also mails and prints."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from ...data.dataset import Dataset
from ...graph.facts import TIME
from ...tasks.outlook.fitted import Backtest, Fitted
from ...tasks.outlook.forecasts import Forecast, Grounds
from ...tasks.outlook.outlook import Outlook
from ...tasks.outlook.scores import Band
from ...tasks.outlook.windows import Window
from .. import outlook_words as words
from ..outlook import calibration_table, measures_table, past_table, shares_table
from ..tables import table_data
from ..words import chance_words, counted, percent
from .files import asset
from .outlook import dot_size

_REASONS, _SLIGHT = 2, 0.01
_STRIP, _SQUARE = 200, 240  # pixels


def outlook_page(
    dataset: Dataset, fitted: Fitted, outlook: Outlook, listed: Sequence[Grounds], notes: Sequence[str] = ()
) -> str:
    """`notes` say what the list was narrowed to, and any what-if."""
    seen = dataset.facts[dataset.facts[:, TIME] <= outlook.window.origin, TIME]
    first = int(seen.min())
    period = words.window_words(dataset, Window(first - 1, outlook.window.origin))
    about = f"A forecast from the {counted(len(seen), 'fact')} that {dataset.name} records for {period}."
    grouped = any(
        ground.kind == "group" for each in listed for ground in each.evidence[:_REASONS] if ground.share >= _SLIGHT
    )
    record = _tag("p", words.record_words(dataset, fitted), "note" if fitted.checked else "problem")
    # The template's own braces are filled in one pass, so a name that looks like a field stays a name.
    return asset("outlook.html").format(
        title=escape(f"The outlook for {words.window_words(dataset, outlook.window)}"),
        about=escape(about),
        notes=record + "".join(_tag("p", note, "reading") for note in notes),
        outcome=_tag("p", words.terms_words(outlook, [each.forecast for each in listed])) * outlook.closed,
        groups=escape(words.groups_words(dataset)) * grouped,
        facts="".join(_fact(dataset, outlook, each, first) for each in listed) or "There is no such fact to list.",
        record=_record(dataset, fitted.backtest) if isinstance(fitted.backtest, Backtest) else record,
        style=asset("parts.css", "outlook.css"),
    )


def _tag(name: str, text: str, look: str = "") -> str:
    return f'<{name} class="{look}">{escape(text)}</{name}>'


def _fact(dataset: Dataset, outlook: Outlook, grounds: Grounds, first: int) -> str:
    forecast = grounds.forecast
    marks = ["never seen before"] * (not forecast.seen_before)
    marks += [] if forecast.happened is None else ["✓ happened" if forecast.happened else "✗ did not happen"]
    chance = escape(chance_words(forecast.probability)) + _tag("small", "unchecked") * (not outlook.checked)
    shares = shares_table(dataset, grounds, _REASONS).itertuples(index=False)
    reasons = "".join(_tag("dt", percent(share)) + _tag("dd", reason) for share, reason in shares if share >= _SLIGHT)
    name = escape(words.forecast_words(dataset, forecast)) + "".join(_tag("mark", mark) for mark in marks)
    return f"<li><b>{chance}</b><h3>{name}</h3>{_strip(outlook, forecast, first)}<dl>{reasons}</dl></li>"


def _strip(outlook: Outlook, forecast: Forecast, first: int) -> str:
    """The pair's timeline from the `first` time to the end of the window: this very fact tall, their others short."""

    def x(time: int) -> int:
        return 1 + round((_STRIP - 2) * (time - first) / (outlook.window.until - first))

    facts = outlook.timeline(forecast.subject, forecast.object)
    others = "".join(sorted({f"M{x(fact.time)} 14v6" for fact in facts}))
    same = "".join(sorted({f"M{x(fact.time)} 2v18" for fact in facts if fact[:TIME] == forecast.triple}))
    return (
        f'<svg class="strip" viewBox="0 0 {_STRIP} 21" role="img" aria-label="The timeline of the pair">'
        f'<path class="window" d="M{x(outlook.window.origin)} 0H{_STRIP}V21H{x(outlook.window.origin)}z"/>'
        f'<path class="other" d="M0 20.5H{_STRIP}{others}"/><path class="same" d="{same}"/></svg>'
    )


def _record(dataset: Dataset, backtest: Backtest) -> str:
    parts = [_tag("p", f"{words.verdict_words(backtest)}. {words.backtest_words(dataset, backtest)}")]
    parts += [_table(measures_table(backtest)), _tag("p", words.never_linked_words(backtest))]
    if bands := backtest.scores.calibration:
        parts += [_tag("h3", "Do its chances come true?"), _tag("p", words.calibration_words(bands))]
        parts += [f"<figure>{_calibration(bands)}{_table(calibration_table(bands))}</figure>"]
    return "".join([*parts, _tag("h3", "Window by window"), _table(past_table(dataset, backtest))])


def _calibration(bands: Sequence[Band]) -> str:
    size = _SQUARE
    grid = "".join(
        f'<path class="grid" d="M{at} 0V{size}M0 {at}H{size}"/><text x="{at}" y="{size + 16}">{at / size:.0%}</text>'
        f'<text x="-20" y="{size - at + 4}">{at / size:.0%}</text>'
        for at in range(0, size + 1, size // 5)
    )
    dots = "".join(
        f'<circle cx="{size * band.stated:.1f}" cy="{size * (1 - band.observed):.1f}" r="{dot_size(band) / 2.5}"/>'
        for band in bands
    )
    return (
        f'<svg class="calibration" viewBox="-58 -10 {size + 78} {size + 50}" role="img" aria-label="Calibration">{grid}'
        f'<path class="other" stroke-dasharray="5" d="M0 {size}L{size} 0"/>{dots}'
        f'<text x="{size / 2}" y="{size + 35}">The chance that it gave</text>'
        f'<text transform="translate(-46 {size / 2}) rotate(-90)">The share that happened</text></svg>'
    )


def _table(frame: pd.DataFrame) -> str:
    columns = table_data(frame)["columns"]

    def cell(tag: str, text: str, numeric: bool) -> str:
        main, _, remark = text.partition("\n")
        return f'<{tag} class="{"number" * numeric}">{escape(main)}{_tag("small", remark)}</{tag}>'

    def row(tag: str, texts: Sequence[str]) -> str:
        cells = (cell(tag, text, each["numeric"]) for text, each in zip(texts, columns, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row("td", texts) for texts in zip(*(each["cells"] for each in columns), strict=True))
    return (
        f'<div class="table"><table><thead>{row("th", [each["name"] for each in columns])}</thead>{body}</table></div>'
    )
