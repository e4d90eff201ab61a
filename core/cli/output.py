"""Arguments that commands share, and how they print."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

if TYPE_CHECKING:
    import pandas as pd

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A benchmark's or an imported data set's name, a file or a folder.")
]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's name or folder.")]
_Facts = list[tuple[str, str, str, str]] | None
Without = Annotated[_Facts, typer.Option(metavar="S R O [T]", help="What if this fact were absent?")]
With = Annotated[_Facts, typer.Option("--with", metavar="S R O [T]", help="What if this fact were present?")]
Time = Annotated[str | None, typer.Option(help="An ISO date, a year or a step. Default: the next step, if any.")]
Snapshot = Annotated[int | None, typer.Option(min=1, help="Use this snapshot's model. Default: the latest.")]


class WhatIfCommand(TyperCommand):
    """A fact without a date has three parts, but an option takes a fixed number, so it is given an empty fourth."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for place in reversed(range(len(args) - 3)):
            if args[place] in ("--with", "--without") and [*args, "--"][place + 4].startswith("--"):
                args.insert(place + 4, "")
        return super().parse_args(ctx, args)


def from_one(snapshot: int | None) -> int | None:
    """Users count snapshots from 1."""
    return None if snapshot is None else snapshot - 1


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def cell(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console(markup=False, emoji=False, highlight=False)  # names stay text
    if not console.is_terminal:
        console.width = 1000
    console.print(table)


def print_frame(table: "pd.DataFrame") -> None:
    from ..report.words import term

    rows = table.astype(object).where(table.notna(), None).itertuples(index=False)
    print_table([term(str(name)) for name in table.columns], rows)
