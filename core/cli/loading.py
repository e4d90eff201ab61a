"""Opening DATA from the command line, and the options that say how to read a file."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.importing.options import DATE_READINGS, PERIODS, STEPS, Options
from ..data.reading import Reading

if TYPE_CHECKING:
    from ..data.dataset import Dataset

_HELP = {
    "columns": "Columns by name or number: subject=Who,relation=none,object=2,time=When,end=Until,group=Team.",
    "dates": f"How to read times: {', '.join(DATE_READINGS)}, or like %d/%m/%Y.",
    "step": f"The unit of time: {', '.join(STEPS)}.",
    "snapshots": f"growth (the default), a count, {', '.join(PERIODS)}, or dates with commas between.",
    "sheet": "The sheet of a workbook.",
    "encoding": "Such as cp1252. Default: detected.",
}
Command = Callable[..., None]


def reads_a_file(*, new_data: bool) -> Callable[[Command], Command]:
    """Offer a command's `options` as one flag for each field. Only new data chooses its step and snapshots."""
    names = [name for name in _HELP if new_data or name not in ("step", "snapshots")]
    flags: dict[str, Any] = {name: Annotated[str | None, typer.Option(help=_HELP[name])] for name in names}
    flags["trust_times"] = Annotated[bool, typer.Option("--trust-times", help="A time far from the others is right.")]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(**given: Any) -> None:
            options = Options(**{name: given.pop(name) for name in flags})
            command(**given, options=options)

        own = [each for each in signature(command).parameters.values() if each.name != "options"]
        more = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(Options, name), annotation=flag)
            for name, flag in flags.items()
        ]
        vars(with_flags)["__signature__"] = Signature([*own, *more])
        with_flags.__annotations__ = {each.name: each.annotation for each in (*own, *more)}
        return with_flags

    return decorate


def open_data(data: str, options: Options | None = None) -> "Dataset":
    """A download is announced with its credit and terms before it begins, and a file is described once read."""
    from ..data.catalogue import CATALOGUE
    from ..data.library import is_known, open_dataset

    if is_known(data) and Path(data).exists():
        print(f"Using the data set {data}. For the file or folder of that name, write ./{data}.", file=sys.stderr)
    if data in CATALOGUE and (source := CATALOGUE[data].source) and source.missing():
        notice = f"Downloading {source.name} ({source.bytes / 1e6:.1f} MB)."
        print(f"{notice}\nCredit: {source.credit}\nTerms: {source.terms}", file=sys.stderr)
    dataset = open_dataset(data, options)
    if dataset.origin:
        print_reading(dataset.origin)
    return dataset


def print_reading(origin: Reading) -> None:
    columns = ", ".join(f"{role}={name}" for role, name in origin["columns"].items())
    unused = f" (unused: {', '.join(origin['unused_columns'])})" if origin["unused_columns"] else ""
    lines = [f"Read {origin['rows']:,} rows of {origin['source']}: {origin['format']}.", f"Columns: {columns}{unused}."]
    if origin["dates"]:
        lines.append(f"Times: {origin['dates']}" + (f"; the step is {origin['step']}." if "step" in origin else "."))
    lines += [*origin["notes"], *(f"Warning: {warning}" for warning in origin.get("warnings", ()))]
    print("\n".join(lines), file=sys.stderr)
