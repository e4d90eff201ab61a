"""Columns of text, stored as codes into their distinct values so that each value is looked at once."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from ...errors import ChronopathError
from ...graph.facts import Ints, Mask

_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+|[\xa0\u2007\u202f]")
_UNSEEN = re.compile("[\u200b\ufeff]|\x1b\\[[\\d;]*m")  # the last are terminal colours
NESTED = "\ufffc"  # stands for a cell that holds a list or a record


def as_text(value: object) -> str:
    """A typed cell as it would be written in a CSV file."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict | set | np.ndarray):
        return NESTED
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 2**53 else f"{value:.16e}"  # past that, digits have been lost
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date) else str(value)


def tidy(text: str) -> str:
    """Remove only the differences that nobody can see."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _BREAKS.sub(" ", _UNSEEN.sub("", text)))
    return text.strip()


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: list[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


@dataclass(frozen=True)
class Places:
    """Where each cell of a column came from, for messages."""

    files: tuple[str, ...]
    ends: tuple[int, ...]  # file i gave cells ends[i - 1] to ends[i]
    rows: Ints

    def __getitem__(self, cell: int) -> str:
        return f"{self.files[int(np.searchsorted(self.ends, cell, 'right'))]}, row {self.rows[cell]}"


@dataclass(frozen=True)
class Column:
    codes: Ints  # [cells]
    values: Any  # a pyarrow array of distinct strings
    places: Places

    @classmethod
    def of(cls, texts: Any, places: Places) -> "Column":
        """From a pyarrow array with one string for each cell."""
        encoded = texts.dictionary_encode()
        return cls(encoded.indices.to_numpy().astype(np.int64), encoded.dictionary, places)

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        """One below the other."""
        if len(columns) == 1:
            return columns[0]
        offsets = np.cumsum([0, *(len(column.values) for column in columns[:-1])])
        codes = np.concatenate([column.codes + offset for column, offset in zip(columns, offsets, strict=True)])
        starts = np.cumsum([0, *(len(column.codes) for column in columns[:-1])]).tolist()
        places = Places(
            tuple(file for column in columns for file in column.places.files),
            tuple(start + end for column, start in zip(columns, starts, strict=True) for end in column.places.ends),
            np.concatenate([column.places.rows for column in columns]),
        )
        return cls(codes, None, places).replaced(pa.concat_arrays([column.values for column in columns]))

    @property
    def texts(self) -> list[str]:
        return list(self.values.to_pylist())

    def replaced(self, values: Any) -> "Column":
        """With a new text for each value. Values that have become equal are merged."""
        merged = Column.of(strings(values), self.places)
        return Column(merged.codes[self.codes], merged.values, self.places)

    def map(self, change: Callable[[str], str]) -> "Column":
        return self.replaced([change(text) for text in self.texts])

    def take(self, cells: Ints) -> "Column":
        """Some of the cells, in rising order."""
        codes, used = pd.factorize(self.codes[cells])
        ends = tuple(np.searchsorted(cells, self.places.ends).tolist())
        return Column(codes, self.values.take(used), Places(self.places.files, ends, self.places.rows[cells]))

    def matching(self, pattern: str) -> Mask:
        """[values]"""
        return np.asarray(pc.match_substring_regex(self.values, pattern).to_numpy(zero_copy_only=False))

    def first(self, chosen: ArrayLike) -> tuple[str, str]:
        """The place and the quoted text of the first cell whose value is `chosen` [values]."""
        cell = int(np.asarray(chosen)[self.codes].argmax())
        return self.places[cell], quoted(self.values[self.codes[cell]].as_py())

    def refuse(self, chosen: ArrayLike, message: str) -> NoReturn:
        """Name the first cell whose value is `chosen`. In the message, {} stands for its text."""
        place, text = self.first(chosen)
        others = np.count_nonzero(np.asarray(chosen)[self.codes]) - 1
        more = f" ({others:,} more like it.)" if others else ""
        raise ChronopathError(f"{place}: {message.replace('{}', text)}{more}")

    def refuse_all(self, message: str) -> NoReturn:
        self.refuse(np.ones(len(self.values), np.bool_), message)


def strings(texts: Any) -> Any:
    return texts.cast(pa.large_string()) if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
