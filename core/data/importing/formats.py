"""From a file's bytes to its sheets."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import dropwhile, islice
from typing import Any

import charset_normalizer
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, CellError

from ...errors import ChronopathError
from . import limits
from .cells import NESTED, as_text
from .files import File, check_archive, unless_damaged
from .folders import GRAPHS, JSON, WORKBOOKS
from .sheets import TOP, FrameSheet, Row, Sheet

COMMENT = re.compile(r"[#%]+(\s|$)|%%")  # as SNAP and KONECT begin their edge lists
# Left to choose among all code pages, the detector takes Western European text for Central European.
_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp932 gb18030 cp949 cp950"
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_UNSUPPORTED = {
    "an XES process log": ".xes .mxml",
    "an OCEL process log": ".jsonocel .xmlocel",
    "a GEXF graph": ".gexf",
    "a graph in node-link JSON": ".cyjs",
    "a GML graph": ".gml",
    "a Graphviz graph": ".dot .gv",
    "a Pajek network": ".net .paj",
    "a Matrix Market matrix": ".mtx",
    "RDF/XML": ".rdf .owl",
    "JSON-LD": ".jsonld",
    "RDF in N-Quads, TriG, N3 or HDT": ".nq .nquads .trig .n3 .hdt",
    "XML or HTML": ".xml .html .htm",
    "a pickle or a PyTorch file": ".pkl .pickle .gpickle .pt .pth",
    "a NumPy, MATLAB or HDF5 array": ".npy .npz .mat .h5 .hdf5",
    "an Arrow, Avro or ORC table": ".arrow .feather .avro .orc",
    "an R, SAS, SPSS or Stata table": ".rds .rdata .rda .sas7bdat .sav .dta",
    "a database": ".db .sqlite .sqlite3 .duckdb .sql .mdb .accdb",
    "a document": ".pdf .doc .docx .odt .rtf .numbers",
    "an archive other than .zip or .gz": ".tar .tgz .bz2 .xz .zst .7z .rar",
}


def sheets_of(file: File, encoding: str | None = None) -> dict[str, Sheet]:
    """By name; only a workbook has more than one."""
    refuse_unsupported(file.name)
    if not file.content.strip():
        raise ChronopathError(f"{file.name} is empty. Export it again.")
    if file.suffix == ".parquet" or (file.content.startswith(b"PAR1") and file.content.endswith(b"PAR1")):
        return {"": _parquet(file)}
    if file.suffix in WORKBOOKS or file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(file)
    limits.ROWS.check(file.content.count(b"\n") - TOP, file.name)
    file, reading = _in_utf8(file, encoding)
    start = file.content[:2000].lstrip()
    if file.suffix in GRAPHS or re.match(rb"@prefix\s|<[a-z]+:\S+>\s+<[a-z]+:\S+>\s.*\.\r?\n", start):
        from .graphs import graphml_sheet, rdf_sheet  # slow to import

        return {"": graphml_sheet(file) if file.suffix == ".graphml" else rdf_sheet(file)}
    if start.lower().startswith((b"<?xml", b"<!doctype", b"<html")):
        refuse_unsupported(file.name, ".xml")
    if start.startswith(b"{") and re.search(rb'"nodes"\s*:\s*\[', start):
        refuse_unsupported(file.name, ".cyjs")
    sheet = _json(file) if file.suffix in JSON or start.startswith(b'{"') else _delimited(file)
    sheet.form += f" in {reading}"
    return {"": sheet}


def refuse_unsupported(name: str, suffix: str | None = None) -> None:
    suffix = suffix or File(name.lower().removesuffix(".gz"), b"").suffix
    for kind, suffixes in _UNSUPPORTED.items():
        if suffix in suffixes.split():
            raise ChronopathError(
                f"{name} is {kind}, an unsupported format. "
                "Export it as CSV, Excel, Parquet, JSON Lines, N-Triples, Turtle or GraphML."
            )


def _in_utf8(file: File, encoding: str | None) -> tuple[File, str]:
    """And its encoding, in words."""
    if encoding:
        with suppress(LookupError, ValueError):
            return File(file.name, file.content.decode(encoding).removeprefix("\ufeff").encode()), encoding.upper()
    elif readings := charset_normalizer.from_bytes(
        file.content, threshold=3.0, cp_isolation=_ENCODINGS.split(), preemptive_behaviour=False
    ):
        text = min(readings, key=lambda reading: reading.encoding != "utf_8")  # it is never valid by chance
        doubt = "" if text.encoding.startswith("utf") else ", a guess: if names look wrong, set the encoding"
        return File(file.name, str(text).encode()), text.encoding.replace("_", "-").upper() + doubt
    raise ChronopathError(
        f"{file.name} is not text in {encoding or 'a known encoding'}. "
        "Save it as CSV in UTF-8, or name its encoding with --encoding."
    )


def _lines(file: File) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(file.content), "utf-8", newline="")


def _delimited(file: File) -> Sheet:
    top = list(dropwhile(COMMENT.match, (line for line in islice(_lines(file), TOP) if line.strip())))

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

    return Sheet(file.name, f"text with {_SEPARATORS[separator]}", rows)


def _json(file: File) -> Sheet:
    decode = json.JSONDecoder(parse_int=str, parse_float=lambda digits: digits.removesuffix(".0")).decode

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
    keys = list(dict.fromkeys(key for each in islice(records(), TOP) if isinstance(each, dict) for key in each))

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records(), 1):
            cells = [record.get(key) for key in keys] if isinstance(record, dict) else record
            if not isinstance(cells, list) or (record and cells.count(None) == len(cells)):
                raise ChronopathError(f"{file.name}, row {number}: it lacks the keys of the other rows. Add them.")
            yield [cell if type(cell) is str else as_text(cell) for cell in cells]

    return Sheet(file.name, "JSON", rows, keys or None)


def _parquet(file: File) -> Sheet:
    with unless_damaged(file, pa.ArrowException):
        about = pq.read_metadata(pa.BufferReader(file.content))
        limits.ROWS.check(about.num_rows, file.name)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.UNPACKED_BYTES.check(size, file.name)
        stored = pq.ParquetFile(pa.BufferReader(file.content), read_dictionary=range(about.num_columns))
        flat = [field.name for field in stored.schema_arrow if not pa.types.is_nested(field.type)]
        frame = stored.read(flat).to_pandas(ignore_metadata=True, integer_object_nulls=True)  # floats would round ids
    nested = frame.notna().any(axis=1).map({True: NESTED})  # empty rows stay empty
    for position, name in enumerate(stored.schema_arrow.names):
        if name not in flat:
            frame.insert(position, name, nested, allow_duplicates=True)
    return FrameSheet(file.name, "Parquet", frame)


def _workbook(file: File) -> dict[str, Sheet]:
    def rows(name: str) -> Iterator[Row]:
        return ([cell.value if type(cell) is CellError else as_text(cell) for cell in row] for row in cells(name))

    with unless_damaged(file, CalamineError):
        check_archive(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    cells = cache(partial(_cells, file, book))
    return {name: Sheet(file.name, f"workbook, sheet {name!r}", partial(rows, name)) for name in book.sheet_names}


def _cells(file: File, book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A cell that is merged over several rows belongs to each."""
    merges, rows = file.suffix != ".ods", list[list[Any]]()
    try:
        with unless_damaged(file, CalamineError):
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            margin = [""] * (sheet.start or (0, 0))[1]
            rows.extend([*margin, *row] for row in sheet.iter_rows(preserve_errors=True))
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # calamine's, which cannot be imported
            raise
        raise ChronopathError(f"{file.name}, row {len(rows) + 1}: a date is far out of range. Correct it.") from error
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows
