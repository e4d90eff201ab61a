"""The bytes behind a path or an upload: a file, a folder or an archive. Nothing is unpacked to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...errors import ChronopathError
from ..splits import TEST, TRAIN, VALID
from . import limits

_PARTS = {"train": TRAIN, "valid": VALID, "validation": VALID, "val": VALID, "dev": VALID, "test": TEST}
_NAME_TABLES = {
    "entity2id": "entity",
    "entities.dict": "entity",
    "relation2id": "relation",
    "relations.dict": "relation",
}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".txt", ".parquet", *JSON, *WORKBOOKS)
SUFFIXES = (*_TABLES, ".dict", ".gz", ".zip")


class File(NamedTuple):
    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def part_of(name: str) -> int | None:
    """Which part of a split a file is named after."""
    return _PARTS.get(_stem(name).removesuffix("2id"))


def names_in(name: str) -> str | None:
    """Whether a file is named like a table of entity or relation names."""
    return _NAME_TABLES.get(_stem(name)) or _NAME_TABLES.get(PurePosixPath(name).name.lower())


def _stem(name: str) -> str:
    return PurePosixPath(name).name.lower().partition(".")[0]


def files_at(path: Path) -> list[File]:
    paths = [path]
    if path.is_dir():
        names = _wanted(each.name for each in path.iterdir() if each.is_file())
        paths = [path / name for name in names]
    try:
        limits.FILE_BYTES.check(sum(each.stat().st_size for each in paths), path.name)
        return [File(each.name, each.read_bytes()) for each in paths]
    except OSError as error:
        raise ChronopathError(f"Cannot read {error.filename}: {error.strerror}. Check the path.") from error


def unpacked(files: list[File]) -> list[File]:
    """Archives give way to their members. Of several files, only those that hold facts or names are kept."""
    limits.FILE_BYTES.check(sum(len(file.content) for file in files), "The data")
    if len(files) == 1 and files[0].suffix == ".zip":
        files = _members(files[0])
    elif len(files) > 1:
        wanted = _wanted(file.name for file in files)
        files = sorted(file for file in files if file.name in wanted)
    result: list[File] = []
    for file in files:
        result.append(_gunzip(file) if file.suffix == ".gz" else file)
        limits.UNPACKED_BYTES.check(sum(len(each.content) for each in result), file.name)
    return result


def check_archive(file: File) -> None:
    """A workbook is an archive, whose index says how large it will become."""
    if zipfile.is_zipfile(stream := io.BytesIO(file.content)):
        with zipfile.ZipFile(stream) as archive:
            limits.UNPACKED_BYTES.check(sum(member.file_size for member in archive.infolist()), file.name)


@contextmanager
def unless_damaged(file: File, *errors: type[Exception]) -> Iterator[None]:
    errors += (OSError, EOFError, zipfile.BadZipFile, zlib.error)
    try:
        yield
    except errors as error:
        raise ChronopathError(
            f"{file.name} is damaged, locked by a password, or not the kind of file that its name says ({error}). "
            "Save it again, for instance as CSV."
        ) from error


def _wanted(names: Iterable[str]) -> list[str]:
    """The parts of a split with their name tables if there is a split, else every table."""
    paths = {name: PurePosixPath(name.lower().removesuffix(".gz")) for name in sorted(names)}
    usable = [name for name, path in paths.items() if path.suffix in ("", ".dict", *_TABLES)]
    usable = [name for name in usable if not paths[name].name.startswith((".", "~$"))]
    if any(part_of(name) == TRAIN for name in usable):
        return [name for name in usable if part_of(name) is not None or names_in(name)]
    return [name for name in usable if paths[name].suffix and _stem(name) not in ("readme", "license", "stat")]


def _members(file: File) -> list[File]:
    with unless_damaged(file, RuntimeError, ValueError), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        members = [archive.getinfo(name) for name in _wanted(n for n in archive.namelist() if not n.endswith("/"))]
        limits.UNPACKED_BYTES.check(sum(member.file_size for member in members), file.name)
        return [File(member.filename, archive.read(member)) for member in members]


def _gunzip(file: File) -> File:
    with unless_damaged(file), gzip.open(io.BytesIO(file.content)) as stream:
        size = 0
        while block := stream.read(1 << 24):  # measured first, so that a refusal needs no memory
            limits.UNPACKED_BYTES.check(size := size + len(block), file.name)
        return File(file.name[: -len(".gz")], gzip.decompress(file.content))
