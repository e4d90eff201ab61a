"""Commands that question a trained run: predict, rules."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.user.options import Options
from ..errors import ChronopathError
from .loading import reads_a_file
from .output import Json, RunName, Snapshot, Time, With, Without, from_one, print_json, print_table

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()
_SHOWN_PATHS = 3


@commands.command()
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
    from ..runs.predictor import Predictor

    if (relation is None) == (queries is None) or (
        queries and (subject or object or time or explain or without or added)
    ):
        raise ChronopathError("Give either one query (--relation, with --subject or --object) or a file of --queries.")
    if out and (not queries or out.exists()):
        raise ChronopathError(f"{out} exists already. Choose a new name." if queries else "--out goes with --queries.")
    predictor = Predictor(find_run(run))
    if queries:
        from ..insight.forecasts import forecast_table

        _print_forecasts(forecast_table(predictor, queries, top or 3, options, from_one(snapshot)), out, json)
        return
    query = predictor.query(relation or "", time or None, subject, object)
    document = predictor.ask(query, top or 10, explain, without, added, from_one(snapshot)).to_json(predictor.dataset)
    (print_json if json else _print_prediction)(document)


def _print_forecasts(table: "pd.DataFrame", out: Path | None, as_json: bool) -> None:
    from ..insight.tables import to_csv
    from ..storage import write_atomically

    if out:
        write_atomically(out, to_csv(table))
    rows = table.astype(object).where(table.notna(), None)
    if as_json:
        print_json({"answers": rows.to_dict("records")})
    elif not out:
        print_table(list(rows.columns), rows.itertuples(index=False))
    if unanswered := int(table["answer"].isna().sum()):
        print(f"Queries that could not be answered: {unanswered:,}. Their notes say why.", file=sys.stderr)


def _print_prediction(document: dict[str, Any]) -> None:
    for note in document["notes"]:
        print(note)
    for answer in document["answers"]:
        print("{rank:g}. {entity}: {probability:.1%} (background {background:.1%})".format(**answer))
        for path in answer["paths"][:_SHOWN_PATHS]:
            facts = "; ".join("{} | {} | {} ({})".format(*fact) for fact in path["facts"][:3])
            more = f"; and {len(path['facts']) - 3} more" if len(path["facts"]) > 3 else ""
            rule = f" [rule confidence {path['rule']['confidence']:.2f}]" if path["rule"] else ""
            print(f"   {path['probability']:6.1%} {path['kind']}: {facts or 'the two share a group'}{more}{rule}")


@commands.command()
def rules(
    run: RunName,
    head: Annotated[str | None, typer.Option(help="Only the rules for this relation.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Default: 30, or all with --json.")] = None,
    snapshot: Snapshot = None,
    json: Json = False,
) -> None:
    """List a run's rules, the best supported first."""
    from ..runs.library import find_run

    found = find_run(run)
    table, relations = found.rules(from_one(snapshot), head), found.dataset.relations
    listed = [table[row].to_json(relations) for row in range(len(table))[: top or (None if json else 30)]]
    if json:
        print_json({"rules": listed})
        return

    def words(step: dict[str, Any]) -> str:
        return f"<-[{step['relation']}]-" if step["inverse"] else f"-[{step['relation']}]->"

    print_table(
        ["Confidence", "Support", "Of", "Head", "Body, latest step first"],
        (
            [
                f"{'~' * rule['estimated']}{rule['confidence']:.3f}",
                rule["support"],
                rule["body_support"],
                f"X {words(rule['head'])} Y",
                f"X {' * '.join(map(words, rule['body']))} Y",
            ]
            for rule in listed
        ),
    )
