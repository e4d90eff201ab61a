"""Every format as one thing: a sheet whose top can be looked at, and whose chosen columns can then be read."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import ChronopathError
from . import limits
from .cells import Column, Places, as_text, strings, tidy
from .files import JSON, WORKBOOKS, File, check_archive, unless_damaged

Row = list[str]
_TOP = 200
_BATCH = 2048
# Left to choose among all code pages, the detector takes Western European text for Central European.
_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp932 gb18030 cp949 cp950"
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


class Sheet(ABC):
    name: str
    form: str  # the format, in words
    keys: Row | None = None  # the column names, where the format keeps them apart from the rows

    @cached_property
    def top(self) -> list[Row]:
        """The first rows, tidied, without their empty last cells."""
        rows = [[tidy(cell) for cell in row] for row in self._first_rows()]
        return [row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)] for row in rows]

    @abstractmethod
    def _first_rows(self) -> Iterator[Row]: ...

    @abstractmethod
    def read(self, start: int, width: int, chosen: Sequence[int]) -> list[Column]:
        """Some columns of a table that is `width` wide, from row `start` on, without its empty rows."""


class RowSheet(Sheet):
    def __init__(self, name: str, form: str, rows: Callable[[], Iterator[Row]], keys: Row | None = None) -> None:
        self.name, self.form, self.rows, self.keys = name, form, rows, keys

    def _first_rows(self) -> Iterator[Row]:
        return islice(self.rows(), _TOP)

    def read(self, start: int, width: int, chosen: Sequence[int]) -> list[Column]:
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
    def __init__(self, name: str, form: str, frame: pd.DataFrame) -> None:
        limits.ROWS.check(len(frame), name)
        named_index = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.name, self.form, self.frame = name, form, frame.reset_index(named_index) if named_index else frame
        keys = [as_text(key) for key in self.frame.columns]
        self.keys = None if keys == [str(number) for number in range(len(keys))] else keys

    def _first_rows(self) -> Iterator[Row]:
        return (list(map(as_text, row)) for row in self.frame.head(_TOP).itertuples(index=False))

    def read(self, start: int, width: int, chosen: Sequence[int]) -> list[Column]:
        rows = np.flatnonzero(self.frame.notna().any(axis=1))
        rows = rows[rows >= start]
        places = Places((self.name,), (len(rows),), rows + 1)
        return [self._column(self.frame.iloc[rows, position], places) for position in chosen]

    def _column(self, cells: "pd.Series[Any]", places: Places) -> Column:
        try:
            codes, values = pd.factorize(cells, use_na_sentinel=False)
        except (TypeError, NotImplementedError):
            raise ChronopathError(f"{self.name}: column {cells.name!r} holds lists. Give one value a row.") from None
        if isinstance(values, pd.DatetimeIndex):
            values = values.astype(str)
        return Column(codes.astype(np.int64), None, places).replaced([as_text(value) for value in values.tolist()])


def sheets_of(file: File, encoding: str | None = None) -> dict[str, Sheet]:
    """By name; only a workbook has more than one."""
    if not file.content.strip():
        raise ChronopathError(f"{file.name} is empty. Export it again.")
    if file.suffix == ".parquet" or (file.content.startswith(b"PAR1") and file.content.endswith(b"PAR1")):
        return {"": _parquet(file)}
    if file.suffix in WORKBOOKS or file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(file)
    limits.ROWS.check(file.content.count(b"\n") - _TOP, file.name)
    readings = charset_normalizer.from_bytes(
        file.content, threshold=3.0, cp_isolation=(encoding or _ENCODINGS).split(), preemptive_behaviour=False
    )
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)  # it is never valid by chance
    if text is None:
        raise ChronopathError(
            f"{file.name} is not text in {encoding or 'a known encoding'}. "
            "Save it as CSV in UTF-8, or name its encoding with --encoding."
        )
    file = File(file.name, str(text).encode())
    is_json = file.suffix in JSON or file.content[:100].lstrip().startswith(b'{"')
    sheet = _json(file) if is_json else _delimited(file)
    sheet.form += f" in {text.encoding.replace('_', '-').upper()}"
    if not (encoding or text.encoding.startswith("utf")):
        sheet.form += ", a guess: if names look wrong, set the encoding"
    return {"": sheet}


def _lines(file: File) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(file.content), "utf-8", newline="")


def _delimited(file: File) -> RowSheet:
    top = [line for line in islice(_lines(file), _TOP) if line.strip()]

    def fit(separator: str) -> tuple[bool, bool, bool, int]:
        """The best separator cuts most lines into the same number of cells, three or more."""
        widths: Counter[int] = Counter()
        for line in top:
            widths[len(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)))] += 1
        lines, width = max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 1))
        usual = 3 * lines > len(top)
        return usual, usual and separator != " ", width > 2, sum(n for w, n in widths.items() if w >= min(width, 3) > 1)

    tabbed = sum("\t" in line.strip() for line in top) > 0.9 * len(top)  # names hold commas, but seldom tabs
    separator = "\t" if tabbed else max(_SEPARATORS, key=fit)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True, "strict": True}
    if separator == "\t" and b'"' in file.content:
        try:
            all(row is not None for row in csv.reader(_lines(file), **dialect))
        except csv.Error:  # many programs write tab-separated text with no quoting at all
            dialect["quoting"] = csv.QUOTE_NONE

    def rows() -> Iterator[Row]:
        number = 0
        try:
            for row in csv.reader(_lines(file), **dialect):
                number += 1
                yield row
        except csv.Error as error:
            long = "field limit" in str(error)
            limits.NAME_LENGTH.check(csv.field_size_limit() * long, f"{file.name}, row {number + 1}")
            raise ChronopathError(
                f"{file.name}, row {number + 1}: a quotation mark is not closed at the end of its cell. "
                'Put the whole cell in quotes and double those inside it, as in "The ""Rock""".'
            ) from error

    return RowSheet(file.name, f"text with {_SEPARATORS[separator]}", rows)


def _json(file: File) -> RowSheet:
    decode = json.JSONDecoder(parse_int=str).decode

    def lines() -> Iterator[Any]:
        for number, line in enumerate(_lines(file), 1):
            try:
                yield decode(line) if line.strip() else []
            except (ValueError, RecursionError) as error:
                raise ChronopathError(
                    f"{file.name}, row {number}: this is not JSON ({getattr(error, 'msg', 'nested too deeply')}). "
                    "Each line must be one whole object."
                ) from error

    records: Callable[[], Iterator[Any]] = lines
    if file.content[:100].lstrip().startswith(b"["):
        with suppress(ValueError, RecursionError):  # else it is one array a line
            whole = decode(file.content.decode())
            records = partial(iter, whole) if all(isinstance(each, dict | list) for each in whole) else lines
    keys = list(dict.fromkeys(key for each in islice(records(), _TOP) if isinstance(each, dict) for key in each))

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records(), 1):
            cells = [record.get(key) for key in keys] if isinstance(record, dict) else record
            if not isinstance(cells, list) or (record and cells.count(None) == len(cells)):
                raise ChronopathError(f"{file.name}, row {number}: it lacks the keys of the other rows. Add them.")
            yield [cell if type(cell) is str else as_text(cell) for cell in cells]

    return RowSheet(file.name, "JSON", rows, keys or None)


def _parquet(file: File) -> Sheet:
    with unless_damaged(file, pa.ArrowException):
        about = pq.read_metadata(pa.BufferReader(file.content))
        limits.ROWS.check(about.num_rows, file.name)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.UNPACKED_BYTES.check(size, file.name)
        table = pq.ParquetFile(pa.BufferReader(file.content), read_dictionary=range(about.num_columns)).read()
        return FrameSheet(file.name, "Parquet", table.to_pandas(ignore_metadata=True))


def _workbook(file: File) -> dict[str, Sheet]:
    def rows(name: str) -> Iterator[Row]:
        if name not in cells:
            with unless_damaged(file, CalamineError):
                cells[name] = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        return (list(map(as_text, row)) for row in cells[name])

    cells: dict[str, Any] = {}
    with unless_damaged(file, CalamineError):
        check_archive(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    return {name: RowSheet(file.name, f"workbook, sheet {name!r}", partial(rows, name)) for name in book.sheet_names}
