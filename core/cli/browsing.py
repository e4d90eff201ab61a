"""Commands that show what there is, and keep it in order: app, datasets, stats, import, runs, delete."""

import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.importing.options import Options
from .loading import open_data, print_reading, reads_a_file
from .output import Data, Json, RunName, print_json, print_table

if TYPE_CHECKING:
    from ..storage import JsonObject

commands = typer.Typer()


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context) -> None:
    """Start the explorer. Further options go to Streamlit, such as --server.port 8600."""
    from ..storage import ROOT

    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")


@commands.command()
def datasets(json: Json = False) -> None:
    """List the benchmarks, with their credits and terms, and the imported data sets."""
    from ..data.catalogue import CATALOGUE
    from ..data.library import stored_datasets

    listed = [
        {"name": each.name, "summary": each.summary, "available": each.available, "static": each.static}
        | {key: getattr(each.source, key, None) for key in ("credit", "terms")}
        for each in CATALOGUE.values()
    ]
    listed += [
        {"name": each["name"], "summary": f"Imported: {each['facts']:,} facts", "available": True}
        | {"static": each["static"], "credit": None, "terms": None}
        for each in stored_datasets()
    ]
    if json:
        print_json(listed)
    else:
        rows = ([each["name"], "yes" if each["available"] else "no", each["summary"]] for each in listed)
        print_table(["Name", "On disk", "What it is"], rows)


@commands.command()
@reads_a_file(new_data=True)
def stats(
    data: Data,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Count a data set's facts, entities and times, for each snapshot."""
    dataset = open_data(data, options)
    (print_json if json else _print_stats)(dataset.stats())


@commands.command("import")
@reads_a_file(new_data=True)
def import_(
    path: Annotated[Path, typer.Argument(help="A file, a folder or a zip archive.")],
    name: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Keep a file as a named data set, which the app and every command can then use."""
    from ..data.library import open_dataset, store_dataset

    dataset = open_dataset(path, options)
    print_reading(dataset.origin)
    (print_json if json else _print_stats)(dataset.stats() | {"name": store_dataset(dataset, name)})


def _print_stats(figures: "JsonObject") -> None:
    keys = ("entities", "facts", "timestamps", "first", "last")
    parts = [*enumerate(figures["snapshots"], 1), ("all", figures)]
    print(f"{figures['name']}: {figures['relations']} relations; default protocol {figures['protocol']}")
    print_table(["Snapshot", *map(str.title, keys)], ([name, *(part[key] for key in keys)] for name, part in parts))


@commands.command()
def runs(json: Json = False) -> None:
    """List the runs, with their status and score."""
    from ..runs.library import list_runs
    from ..tasks.registry import describe

    listed = [describe(run).to_json() for run in list_runs()]
    if json:
        print_json(listed)
    else:
        keys = ("run", "status", "data", "model", "protocol", "seed", "score")
        print_table([key.title() for key in keys], ([run.get(key) for key in keys] for run in listed))


@commands.command()
def rename(run: RunName, name: str) -> None:
    """Give a run another name."""
    from ..runs.library import find_run, rename_run

    rename_run(find_run(run), name)


@commands.command()
def delete(
    name: Annotated[str, typer.Argument(help="A run's name or folder, or with --data an imported data set's name.")],
    data: Annotated[bool, typer.Option("--data", help="Delete an imported data set.")] = False,
) -> None:
    """Delete a run or an imported data set. Nothing else is removed."""
    from ..data.library import delete_dataset
    from ..runs.library import delete_run, find_run

    if data:
        delete_dataset(name)
    else:
        delete_run(find_run(name))
