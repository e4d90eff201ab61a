"""Every format as one thing: a sheet whose top can be looked at, and whose chosen columns can then be read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import ChronopathError
from . import limits
from .cells import Column, Places, as_text, strings, tidy

Row = list[str]
TOP = 200
_BATCH = 2048


@dataclass(eq=False)
class Sheet:
    name: str
    form: str  # the format, in words
    rows: Callable[[], Iterator[Row]]
    keys: Row | None = None  # the column names, where the format keeps them apart from the rows
    notes: Sequence[str] = ()  # what the format holds that no row does

    @cached_property
    def top(self) -> list[Row]:
        """The first rows, tidied, without their empty last cells."""
        rows = [[tidy(cell) for cell in row] for row in islice(self.rows(), TOP)]
        return [row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)] for row in rows]

    def read(self, start: int, width: int, chosen: Sequence[int]) -> list[Column]:
        """Some columns of a table that is `width` wide, from row `start` on, without its empty rows."""
        rows, number, empty = islice(self.rows(), start, None), start, list[int]()
        chunks: list[list[Any]] = [[strings([])] for _ in chosen]
        while True:
            cells, before = list[str](), number  # flat, as millions of lists would keep the garbage collector busy
            for number, row in enumerate(islice(rows, _BATCH), before + 1):
                if len(row) == width and row[0].strip():
                    cells += row
                elif "".join(row).strip():
                    cells += self._fitted(row, width, number)
                else:
                    empty.append(number)
            if number == before:
                break
            for chunk, position in zip(chunks, chosen, strict=True):
                chunk.append(strings(cells[position::width]))
        numbers = np.delete(np.arange(start + 1, number + 1), np.array(empty, dtype=np.int64) - start - 1)
        places = Places((self.name,), (len(numbers),), numbers)
        return [Column.of(pa.concat_arrays(chunk), places) for chunk in chunks]

    def _fitted(self, row: Row, width: int, number: int) -> Row:
        if "".join(row[width:]).strip():
            raise ChronopathError(
                f"{self.name}, row {number}: it has more cells than the table's {width} columns. "
                "If a name holds the separator, put the name in double quotes; else name the extra column."
            )
        return row[:width] + [""] * (width - len(row))


class FrameSheet(Sheet):
    """A DataFrame, whose columns are read whole rather than row by row."""

    def __init__(self, name: str, form: str, frame: pd.DataFrame, notes: Sequence[str] = ()) -> None:
        limits.ROWS.check(len(frame), name)
        named_index = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.frame = frame.reset_index(named_index) if named_index else frame
        keys = [as_text(key) for key in self.frame.columns]
        named = None if keys == [str(number) for number in range(len(keys))] else keys
        super().__init__(name, form, partial(_rows_of, self.frame), named, notes)

    def read(self, start: int, width: int, chosen: Sequence[int]) -> list[Column]:
        rows = np.flatnonzero(self.frame.notna().any(axis=1))
        rows = rows[rows >= start]
        places = Places((self.name,), (len(rows),), rows + 1)
        return [self._column(self.frame.iloc[rows, position], places) for position in chosen]

    def _column(self, cells: "pd.Series[Any]", places: Places) -> Column:
        try:
            codes, values = pd.factorize(cells, use_na_sentinel=False)
        except (TypeError, NotImplementedError):
            codes, values = pd.factorize(cells.astype(object).map(as_text), use_na_sentinel=False)
        if isinstance(values, pd.DatetimeIndex):
            values = values.astype(str)
        return Column(codes.astype(np.int64), None, places).replaced([as_text(value) for value in values.tolist()])


def _rows_of(frame: pd.DataFrame) -> Iterator[Row]:
    return (list(map(as_text, row)) for row in frame.itertuples(index=False))
