"""The command that questions a trained run."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.importing.options import Options
from ..errors import ChronopathError
from .loading import reads_a_file
from .output import Json, RunName, Snapshot, Time, WhatIfCommand, With, Without, from_one, print_frame, print_json

if TYPE_CHECKING:
    import pandas as pd

    from ..data.dataset import Dataset
    from ..tasks.ranking.prediction import Prediction

commands = typer.Typer()
_SHOWN_PATHS = 3


@commands.command(cls=WhatIfCommand)
@reads_a_file(new_data=False)
def predict(
    run: RunName,
    relation: Annotated[str | None, typer.Option()] = None,
    time: Time = None,
    subject: Annotated[str | None, typer.Option(help="Ask for the object.")] = None,
    object: Annotated[str | None, typer.Option(help="Ask for the subject.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Default: 10, or 3 for each of --queries.")] = None,
    explain: Annotated[list[str] | None, typer.Option(help="Add this entity, whatever its rank.")] = None,
    without: Without = None,
    added: With = None,
    snapshot: Snapshot = None,
    queries: Annotated[Path | None, typer.Option(help="Answer every row of this file instead.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the answers to --queries to this new CSV file.")] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Rank the answers to a query, with the paths behind each."""
    from ..runs.library import find_run
    from ..tasks.ranking.predictor import Predictor

    if any((relation, subject, object, time, explain, without, added)) == bool(queries):
        raise ChronopathError("Give either one query (--relation, with --subject or --object) or a file of --queries.")
    if out and (not queries or out.exists()):
        raise ChronopathError(f"{out} exists already. Choose a new name." if queries else "--out goes with --queries.")
    predictor = Predictor(find_run(run))
    if queries:
        from ..report.forecasts import forecast_table

        _print_forecasts(forecast_table(predictor, queries, top or 3, options, from_one(snapshot)), out, json)
        return
    query = predictor.query(relation or "", time or None, subject, object)
    prediction = predictor.ask(query, top or 10, explain, without, added, from_one(snapshot))
    if json:
        print_json(prediction.to_json(predictor.dataset))
    else:
        _print_prediction(predictor.dataset, prediction)


def _print_forecasts(table: "pd.DataFrame", out: Path | None, as_json: bool) -> None:
    from ..report.tables import to_csv
    from ..storage import write_atomically

    if out:
        write_atomically(out, to_csv(table))
    if as_json:
        print_json({"answers": table.astype(object).where(table.notna(), None).to_dict("records")})
    elif not out:
        print_frame(table)
    if unanswered := int(table["answer"].isna().sum()):
        print(f"Queries that could not be answered: {unanswered:,}. Their notes say why.", file=sys.stderr)


def _print_prediction(dataset: "Dataset", prediction: "Prediction") -> None:
    from ..report.rule_sentences import confidence_words
    from ..report.words import counted, fact_words, notes_of, path_words, percent, rank_words

    print(prediction.terms, *notes_of(dataset, prediction), sep="\n")
    for answer in prediction.answers:
        place = f"{rank_words(answer.rank)}." if answer.is_ranked else "-"
        shares = f"{percent(answer.probability)} (background {percent(answer.background)})"
        print(f"{place} {dataset.entities[answer.entity]}: {'in the graph' if answer.in_graph else shares}")
        for path in answer.paths[:_SHOWN_PATHS]:
            rule = f" [rule: {confidence_words(path.rule)}]" if path.rule else ""
            print(f"   {percent(path.probability):>6} {path.kind.replace('_', ' ')}: {path_words(dataset, path)}{rule}")
        if answer.why_not:
            print(f"   {answer.why_not}")
        elif answer.between:
            print(f"   The query sees {counted(len(answer.between), 'fact')} between the two.")
        for edge in answer.between[:_SHOWN_PATHS]:
            print(f"      {fact_words(dataset, edge.fact)}")
