"""Opening DATA from the command line, and the options that say how to read a file."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.user.options import DATE_READINGS, PERIODS, STEPS, Options

if TYPE_CHECKING:
    from ..data.dataset import Dataset

Columns = Annotated[
    str | None, typer.Option(help="Columns by name or number: subject=Who,relation=2,object=Whom,time=When,group=Team.")
]
Dates = Annotated[str | None, typer.Option(help=f"How to read times: {', '.join(DATE_READINGS)}, or like %d/%m/%Y.")]
Step = Annotated[str | None, typer.Option(help=f"The unit of time: {', '.join(STEPS)}.")]
Snapshots = Annotated[
    str | None, typer.Option(help=f"growth (the default), a count, {', '.join(PERIODS)}, or dates with commas between.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Encoding = Annotated[str | None, typer.Option(help="Such as cp1252. Default: detected.")]


def open_data(data: str, options: Options | None = None) -> "Dataset":
    """A download is announced with its credit and terms before it begins, and a file is described once read."""
    from ..data.catalogue import CATALOGUE
    from ..data.user.shelf import open_dataset

    if data in CATALOGUE and (source := CATALOGUE[data].source) and source.missing():
        notice = f"Downloading {source.name} ({source.bytes / 1e6:.1f} MB)."
        print(f"{notice}\nCredit: {source.credit}\nTerms: {source.terms}", file=sys.stderr)
    dataset = open_dataset(data, options)
    if dataset.origin:
        print_reading(dataset.origin)
    return dataset


def print_reading(origin: dict[str, Any]) -> None:
    columns = ", ".join(f"{role}={name}" for role, name in origin["columns"].items())
    unused = f" (unused: {', '.join(origin['unused_columns'])})" if origin["unused_columns"] else ""
    lines = [f"Read {origin['rows']:,} rows of {origin['source']}: {origin['format']}.", f"Columns: {columns}{unused}."]
    if origin["dates"]:
        lines.append(
            f"Times: {origin['dates']}" + (f"; the usual step is {origin['step']}." if "step" in origin else ".")
        )
    lines += [*origin["notes"], *(f"Warning: {warning}" for warning in origin.get("warnings", ()))]
    print("\n".join(lines), file=sys.stderr)
