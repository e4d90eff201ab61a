"""The command that writes a run's tables, or one explanation, to files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import ChronopathError
from .output import Json, RunName, Snapshot, from_one, print_json

commands = typer.Typer()
Facts = list[tuple[str, str, str, str]] | None


@commands.command()
def export(
    run: RunName,
    out: Annotated[Path | None, typer.Option(help="A folder. Default: RUN-export, here.")] = None,
    format: Annotated[Literal["csv", "json"], typer.Option(help="Of the tables.")] = "csv",
    subject: Annotated[str | None, typer.Option(help="With --relation and --time: explain this query.")] = None,
    object: Annotated[str | None, typer.Option(help="In place of --subject, to ask for the subject.")] = None,
    relation: Annotated[str | None, typer.Option()] = None,
    time: Annotated[str | None, typer.Option()] = None,
    explain: Annotated[str | None, typer.Option(help="Select this answer, whatever its rank.")] = None,
    without: Annotated[Facts, typer.Option(metavar="S R O T", help="What if this fact were absent?")] = None,
    added: Annotated[Facts, typer.Option("--with", metavar="S R O T", help="What if this had happened?")] = None,
    snapshot: Snapshot = None,
    json: Json = False,
) -> None:
    """Write a run's rules and results as tables. Given a query, write its explanation as one offline page."""
    from ..insight.exports import run_tables
    from ..insight.tables import answers_table, paths_table, to_csv, to_json
    from ..runs.library import find_run

    found, files = find_run(run), {}
    if any((subject, object, relation, time, explain, without, added)):
        from ..drawing.page import explanation_page, what_if_remarks
        from ..insight.focus import Focus
        from ..runs.predictor import Predictor

        predictor = Predictor(found)
        if relation is None or time is None:
            raise ChronopathError("To export an explanation, give --relation, --time, and --subject or --object.")
        dataset, query = predictor.dataset, predictor.query(relation, time, subject, object)
        chosen = [dataset.entities.find(explain, "entity")] if explain else []
        off, on = ([predictor.fact(*fact) for fact in facts or []] for facts in (without, added))
        prediction = predictor.predict(query, explain=chosen, without=off, added=on, snapshot=from_one(snapshot))
        page = explanation_page(found, prediction, Focus.on(prediction, *chosen), what_if_remarks(found, off, on))
        files["explanation.html"] = page.encode()
        tables = {"answers": answers_table(dataset, prediction), "paths": paths_table(dataset, prediction.answers)}
    else:
        tables = run_tables(found, from_one(snapshot))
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
