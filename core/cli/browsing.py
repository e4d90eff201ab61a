"""Commands that show what there is: app, datasets, stats, runs."""

import runpy
import sys

import typer

from .output import Data, Json, print_json, print_table

commands = typer.Typer()


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context) -> None:
    """Start the explorer. Further options go to Streamlit, such as --server.port 8600."""
    from ..storage import ROOT

    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")


@commands.command()
def datasets(json: Json = False) -> None:
    """List the benchmarks, with their credits and terms."""
    from ..data.catalogue import CATALOGUE

    listed = [
        {"name": each.name, "summary": each.summary, "available": each.available, "static": each.static}
        | {key: getattr(each.source, key, None) for key in ("credit", "terms")}
        for each in CATALOGUE.values()
    ]
    if json:
        print_json(listed)
    else:
        rows = ([each["name"], "yes" if each["available"] else "no", each["summary"]] for each in listed)
        print_table(["Name", "On disk", "What it is"], rows)


@commands.command()
def stats(data: Data, json: Json = False) -> None:
    """Count a data set's facts, entities and times, for each snapshot."""
    from .loading import open_data

    figures = open_data(data).stats()
    if json:
        print_json(figures)
        return
    keys = ("entities", "facts", "timestamps", "first", "last")
    parts = [*enumerate(figures["snapshots"], 1), ("all", figures)]
    print(f"{figures['name']}: {figures['relations']} relations; default protocol {figures['protocol']}")
    print_table(["Snapshot", *map(str.title, keys)], ([name, *(part[key] for key in keys)] for name, part in parts))


@commands.command()
def runs(json: Json = False) -> None:
    """List the runs, with their status and score."""
    from ..runs.overview import overview

    listed = overview()
    if json:
        print_json(listed)
    else:
        keys = ("run", "status", "data", "model", "protocol", "seed", "score")
        print_table([key.title() for key in keys], ([run.get(key) for key in keys] for run in listed))
