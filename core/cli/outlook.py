"""The commands that say what is likely to happen, how far to trust that, and what was surprising."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from .output import Json, RunName, With, Without, print_frame, print_json

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..runs.run import Run
    from ..tasks.outlook.fitted import Fitted
    from ..tasks.outlook.forecasts import Grounds

commands = typer.Typer()
Horizon = Annotated[
    str | None, typer.Option(help="Such as 7d, 12h or 1y, or a number of steps. Default: a week, or one longer step.")
]
Origin = Annotated[str | None, typer.Option(help="Open the past window with this origin. `backtest` lists them.")]
Top = Annotated[int, typer.Option(min=1)]
_SHOWN_EVIDENCE, _LEAST_SHARE = 3, 0.01


@commands.command()
def outlook(
    run: RunName,
    horizon: Horizon = None,
    subject: str | None = None,
    relation: str | None = None,
    object: str | None = None,
    top: Top = 20,
    new: Annotated[bool, typer.Option("--new", help="Only facts that have never happened before.")] = False,
    origin: Origin = None,
    without: Without = None,
    added: With = None,
    json: Json = False,
) -> None:
    """List the facts that are likeliest to happen within a horizon, with the evidence for each."""
    from ..report.outlook import grounds_json, require_forecast, terms_json
    from ..report.outlook_words import record_words, window_words
    from ..tasks.outlook.asking import ask, open_outlook

    found, fitted = _fitted(run, horizon)
    dataset = found.dataset
    opened = open_outlook(require_forecast(fitted, dataset), dataset, origin, without, added)
    listed = ask(opened, dataset, subject, relation, object, top, new)
    if json:
        facts = [grounds_json(dataset, each) for each in listed]
        print_json(terms_json(fitted, dataset, opened.window) | {"facts": facts})
        return
    print(f"The chance that each fact occurs at least once in {window_words(dataset, opened.window)}.")
    print(record_words(dataset, fitted))
    _print_facts(dataset, listed, fitted.checked)


@commands.command()
def backtest(run: RunName, horizon: Horizon = None, json: Json = False) -> None:
    """Score the outlook on past windows, each forecast from its origin alone, beside a baseline."""
    from ..report.outlook import backtest_json, calibration_table, record_table, require_backtest, windows_table
    from ..report.outlook_words import record_words

    found, fitted = _fitted(run, horizon)
    record = require_backtest(fitted, dataset := found.dataset)
    if json:
        print_json(backtest_json(dataset, record))
        return
    print(record_words(dataset, fitted))
    for table in (record_table(record), windows_table(dataset, record), calibration_table(record.scores.calibration)):
        print()
        print_frame(table)


@commands.command()
def surprises(run: RunName, horizon: Horizon = None, top: Top = 20, origin: Origin = None, json: Json = False) -> None:
    """In the latest closed window: what happened though unlikely, and what was likely and did not."""
    from ..report.outlook import follow_up_json, grounds_json, require_backtest, terms_json
    from ..report.outlook_words import follow_up_words, unforeseeable_words, window_words
    from ..tasks.outlook.asking import closed_outlook
    from ..tasks.outlook.stored import last_outlook

    found, fitted = _fitted(run, horizon)
    dataset = found.dataset
    opened = closed_outlook(fitted, require_backtest(fitted, dataset), dataset, origin)
    surprising, fared = opened.surprises(top), last_outlook(found, fitted.horizon)
    facts, absences = opened.explain(surprising.facts), opened.explain(surprising.absences)
    if json:
        document = terms_json(fitted, dataset, opened.window) | {
            "facts": [grounds_json(dataset, each) for each in facts],
            "absences": [grounds_json(dataset, each) for each in absences],
            "unforeseeable": surprising.unforeseeable,
            "last_outlook": fared and follow_up_json(dataset, fared),
        }
        print_json(document)
        return
    print(
        f"Happened in {window_words(dataset, opened.window)}, the least likely first.", unforeseeable_words(surprising)
    )
    _print_facts(dataset, facts, most_evidence=0)
    print("\nDid not happen, the likeliest first.")
    _print_facts(dataset, absences, most_evidence=1)
    if fared:
        print(f"\n{follow_up_words(dataset, fared)}")


def _fitted(name: str, horizon: str | None) -> "tuple[Run, Fitted]":
    from ..jobs.outlook import fitted_outlook
    from ..runs.library import find_run
    from .following import carry_out

    return (run := find_run(name)), fitted_outlook(run, horizon, carry_out)


def _print_facts(
    dataset: "Dataset", listed: "Sequence[Grounds]", checked: bool = True, most_evidence: int = _SHOWN_EVIDENCE
) -> None:
    from ..report.outlook_words import chance_words, forecast_words, ground_words
    from ..report.words import percent

    if not listed:
        print("There is no such fact to list.")
    for grounds in listed:
        forecast = grounds.forecast
        marks = ["unchecked"] * (not checked) + ["new"] * (not forecast.seen_before)
        marks += [] if forecast.happened is None else ["happened" if forecast.happened else "did not happen"]
        print(
            f"{chance_words(forecast.probability):>6} {forecast_words(dataset, forecast)}",
            *(f"[{each}]" for each in marks),
        )
        for ground in grounds.evidence[:most_evidence]:
            if ground.share >= _LEAST_SHARE:
                print(f"         {percent(ground.share)} of it: {ground_words(dataset, ground)}")
