"""The command line. Commands import what they need when they run, so that --help is instant."""

import gc
import io
import sys

import typer

from ..errors import ChronopathError
from ..failures import explained
from . import asking, browsing, exporting, missing, outlook, paths, rules, sweeping, training

cli = typer.Typer(
    help="Train, watch and explain reasoners on knowledge graphs that keep growing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (browsing, training, asking, missing, outlook, rules, paths, sweeping, exporting):
    cli.add_typer(module.commands)


def run_command() -> None:
    gc.set_threshold(50_000)  # loading torch makes many lasting objects, which the default would walk again and again
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name that the console cannot show is no error
    try:
        with explained():
            cli(prog_name="chronopath")
    except (ChronopathError, OSError) as error:
        sys.exit(f"Error: {error}")
