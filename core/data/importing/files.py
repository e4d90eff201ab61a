"""The bytes behind a path or an upload: a file, a folder or an archive. Nothing is unpacked to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...errors import ChronopathError
from . import limits
from .folders import TABLES, Plan, plan_for

SUFFIXES = (*TABLES, ".gz", ".zip")


class File(NamedTuple):
    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


class Bundle(NamedTuple):
    plan: Plan
    files: dict[str, File]  # those that the plan uses, by the names that it knows them by
    unused: list[str]


def bundle_at(path: Path) -> Bundle:
    try:
        if not path.is_dir():
            limits.FILE_BYTES.check(path.stat().st_size, path.name)
            return bundle_of([File(path.name, path.read_bytes())])
        sizes = {each.name: each.stat().st_size for each in path.iterdir() if each.is_file()}
        bundle = _chosen(sizes, lambda name: (path / name).read_bytes(), limits.FILE_BYTES, path.name)
        return bundle._replace(unused=bundle.unused + [f"{each.name}/" for each in path.iterdir() if each.is_dir()])
    except OSError as error:
        raise ChronopathError(f"Cannot read {error.filename}: {error.strerror}. Check the path.") from error


def bundle_of(files: list[File]) -> Bundle:
    """One file is read whatever it is called. An archive gives way to its members."""
    limits.FILE_BYTES.check(sum(len(file.content) for file in files), "The data")
    if len(contents := dict(files)) < len(files):
        raise ChronopathError("Two of the files have the same name. Rename one.")
    if len(files) != 1:
        return _chosen({name: len(contents[name]) for name in contents}, contents.__getitem__, limits.FILE_BYTES, "")
    if (file := files[0]).suffix != ".zip":
        return Bundle(Plan([file.name], None, {}), {file.name: _gunzip(file)}, [])
    with unless_damaged(file, RuntimeError, ValueError), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}
        return _chosen(sizes, archive.read, limits.UNPACKED_BYTES, file.name)


def _chosen(sizes: Mapping[str, int], read: Callable[[str], bytes], limit: limits.Limit, where: str) -> Bundle:
    plan, files = plan_for(sizes), dict[str, File]()
    limit.check(sum(sizes[name] for name in plan.used), where)
    for name in plan.used:
        files[name] = _gunzip(File(name, read(name)))
        limits.UNPACKED_BYTES.check(sum(len(file.content) for file in files.values()), name)
    return Bundle(plan, files, sorted(sizes.keys() - files.keys()))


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


def _gunzip(file: File) -> File:
    if file.suffix != ".gz":
        return file
    with unless_damaged(file), gzip.open(io.BytesIO(file.content)) as stream:
        size = 0
        while block := stream.read(1 << 24):  # measured first, so that a refusal needs no memory
            limits.UNPACKED_BYTES.check(size := size + len(block), file.name)
        return File(file.name[: -len(".gz")], gzip.decompress(file.content))
