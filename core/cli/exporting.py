"""The command that writes a run's tables, or one explanation, to files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import ChronopathError
from .output import Json, RunName, Snapshot, Time, WhatIfCommand, With, Without, from_one, print_json

commands = typer.Typer()


@commands.command(cls=WhatIfCommand)
def export(
    run: RunName,
    out: Annotated[Path | None, typer.Option(help="A folder. Default: RUN-export, here.")] = None,
    format: Annotated[Literal["csv", "json"], typer.Option(help="Of the tables.")] = "csv",
    subject: Annotated[str | None, typer.Option(help="With --relation: explain this query.")] = None,
    object: Annotated[str | None, typer.Option(help="In place of --subject, to ask for the subject.")] = None,
    relation: Annotated[str | None, typer.Option()] = None,
    time: Time = None,
    explain: Annotated[str | None, typer.Option(help="Select this answer, whatever its rank.")] = None,
    without: Without = None,
    added: With = None,
    snapshot: Snapshot = None,
    json: Json = False,
) -> None:
    """Write a run's rules and results as tables. Given a query, write its explanation as one offline page."""
    from ..report.rulebook import rules_table
    from ..report.tables import answers_table, paths_table, scores_table, to_csv, to_json, with_terms
    from ..runs.library import find_run
    from ..tasks.registry import results_of
    from ..tasks.rules import listed_rules

    found, files = find_run(run), {}
    if any((subject, object, relation, time, explain, without, added)):
        from ..report.highlight import Highlight
        from ..report.pictures.page import explanation_page
        from ..tasks.ranking.predictor import Predictor

        predictor = Predictor(found)
        if relation is None:
            raise ChronopathError("To export an explanation, give --relation, and --subject or --object.")
        dataset, query = predictor.dataset, predictor.query(relation, time, subject, object)
        prediction = predictor.ask(query, 10, [explain] if explain else [], without, added, from_one(snapshot))
        focus = Highlight.on(prediction, dataset.entities.find(explain, "entity") if explain else -1)
        files["explanation.html"] = explanation_page(found, prediction, focus).encode()
        tables = {"answers": answers_table(dataset, prediction), "paths": paths_table(dataset, prediction.answers)}
        tables = {name: with_terms(table, prediction) for name, table in tables.items()}
    else:
        rules, results = listed_rules(found, from_one(snapshot)), results_of(found)
        tables = {"rules": rules_table(found.dataset, rules), "scores": scores_table(results)} | results.tables()
    files |= {f"{name}.{format}": (to_csv if format == "csv" else to_json)(table) for name, table in tables.items()}
    written = [str(path) for path in _write(out or Path(f"{found.name}-export"), files)]
    if json:
        print_json({"files": written})
    else:
        print("\n".join(written))


def _write(folder: Path, files: dict[str, bytes]) -> list[Path]:
    if taken := [name for name in files if (folder / name).exists()]:
        raise ChronopathError(f"{folder / taken[0]} already exists. Choose another folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
