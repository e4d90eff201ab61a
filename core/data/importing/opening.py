"""Whatever a user gives, as sheets of facts and the files that came with them."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import pandas as pd

from ...errors import ChronopathError
from ...storage import user_path
from .cells import listed
from .files import File, bundle_at, bundle_of
from .formats import refuse_unsupported, sheets_of
from .header import choose_sheet
from .options import Options
from .sheets import FrameSheet, Sheet

if TYPE_CHECKING:
    import networkx as nx

Source: TypeAlias = Union[str, PathLike[str], pd.DataFrame, "nx.Graph[Any]", File, list[File]]


@dataclass(frozen=True)
class OpenedSource:
    sheets: list[Sheet]
    largest: int = 0  # the sheet by which the others' columns are told
    parts: list[int] | None = None  # each sheet's part of the split, if they make one
    name_tables: dict[str, File] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)


def source_name(source: Source) -> str:
    if isinstance(source, list):
        return source_name(source[0]) if len(source) == 1 else "files"
    if isinstance(source, str | PathLike):
        return user_path(source).resolve().name
    return source.name if isinstance(source, File) else "table" if isinstance(source, pd.DataFrame) else "graph"


def open_source(source: Source, options: Options) -> OpenedSource:
    if isinstance(source, pd.DataFrame):
        return OpenedSource([FrameSheet("The table", "DataFrame", source)])
    if isinstance(source, str | PathLike):
        plan, files, unused = bundle_at(user_path(source))
    elif isinstance(source, File | list):
        plan, files, unused = bundle_of([source] if isinstance(source, File) else source)
    else:
        from .graphs import graph_sheet  # slow to import

        return OpenedSource([graph_sheet(source)])
    if not plan.facts:
        for name in unused:
            refuse_unsupported(name)
        raise ChronopathError(
            f"{source_name(source)} holds no table{f', only {listed(unused)}' if unused else ''}. It needs train, "
            "valid and test files, or CSV, TSV, Excel, Parquet, JSON Lines, N-Triples, Turtle or GraphML files."
        )
    sheets = [choose_sheet(sheets_of(files[name], options.encoding), options.sheet) for name in plan.facts]
    sizes = [len(files[name].content) for name in plan.facts]
    tables = {kind: files[name] for kind, name in plan.name_tables.items()}
    return OpenedSource(sheets, sizes.index(max(sizes)), plan.parts, tables, unused)
