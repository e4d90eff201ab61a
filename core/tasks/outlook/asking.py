"""Putting a question to an outlook by names and dates, as the CLI and the API do."""

from collections.abc import Iterable

from ...data.dataset import Dataset, NamedFact
from .fitted import Backtest, Fitted
from .forecasts import Grounds
from .outlook import Outlook
from .windows import clock_of


def open_outlook(
    fitted: Fitted,
    dataset: Dataset,
    origin: object = None,
    without: Iterable[NamedFact] | None = None,
    added: Iterable[NamedFact] | None = None,
) -> Outlook:
    """At the end of the data, or at the `origin` of a backtest's window. Facts left out or added make it a what-if."""
    outlook = Outlook(fitted, dataset, None if origin is None else clock_of(dataset).parse(origin))
    off, on = ([dataset.find_fact(*fact) for fact in facts or ()] for facts in (without, added))
    return outlook.edited(off, on) if off or on else outlook


def closed_outlook(fitted: Fitted, backtest: Backtest, dataset: Dataset, origin: object = None) -> Outlook:
    """By default that of the latest window."""
    return Outlook(
        fitted, dataset, backtest.windows[-1].window.origin if origin is None else clock_of(dataset).parse(origin)
    )


def ask(
    outlook: Outlook,
    dataset: Dataset,
    subject: str | None,
    relation: str | None,
    object: str | None,
    top: int,
    new: bool,
) -> tuple[Grounds, ...]:
    one, other = (None if name is None else dataset.entities.find(name, "entity") for name in (subject, object))
    kind = None if relation is None else dataset.relations.find(relation, "relation")
    return outlook.explain(outlook.likeliest(one, kind, other, top, new))
