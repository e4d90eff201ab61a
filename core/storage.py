"""Where Chronopath keeps things, and the one way it writes them."""

import hashlib
import json
import os
import re
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from .errors import ChronopathError

Arrays = dict[str, NDArray[Any]]
JsonObject = dict[str, Any]  # only on its way to or from a file, the terminal or the browser
ROOT = Path(__file__).resolve().parent.parent
# The command line in another process, under this process's name for the package: `core` or `chronopath.core`.
COMMAND, IMPORT_ROOT = [sys.executable, "-m", __package__], ROOT.parent if "." in __package__ else ROOT
FORMAT_VERSION = 3
_CHECKSUM = "crc32"
_CACHED = 30  # of each kind
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)  # seconds


def home() -> Path:
    """The folder of runs and imported data."""
    return Path(os.environ.get("CHRONOPATH_HOME") or platformdirs.user_data_dir("chronopath")).resolve()


def benchmark_folder() -> Path:
    """The folder of downloaded benchmarks, which may be read-only."""
    return Path(os.environ.get("CHRONOPATH_DATA") or home() / "benchmarks").resolve()


def user_path(text: str | os.PathLike[str]) -> Path:
    """`~` is the home folder. Unlike pathlib's, this leaves a name such as `~x.csv` alone."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def is_name(text: str | os.PathLike[str]) -> bool:
    """As opposed to a path, which always means that path: `./my-run`, `my-run/`, or any `Path`."""
    return isinstance(text, str) and Path(text).name == text not in ("", "..")


def safe_name(text: str) -> str:
    """Something like `text` that is a file's name on every system, and needs no quoting in a shell."""
    name = re.sub(r"[^\w.-]+", "-", text)[-60:].strip("-.") or "data"
    return f"data-{name}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name) else name


def move(source: Path, target: Path) -> Path:
    """Every rename goes through here, because Windows refuses one for as long as a reader has a file open."""
    for wait in _WAITS:
        try:
            return source.replace(target)
        except PermissionError:
            time.sleep(wait)
    return source.replace(target)


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Store named arrays as safetensors, a format whose loading runs no code."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous | {_CHECKSUM: np.array(_checksum(contiguous))}))


def load_arrays(path: Path) -> Arrays:
    with unless_intact(path):
        arrays = safetensors.numpy.load(path.read_bytes())
        if arrays.pop(_CHECKSUM) != _checksum(arrays):
            raise ValueError("its checksum differs")
        return arrays


def cached_arrays(kind: str, recipe: Iterable[bytes], make: Callable[[], Arrays]) -> Arrays:
    """The latest of each kind are kept, outside the runs, under a digest of all that they depend on."""
    path = home() / "cache" / f"{kind}-{hashlib.sha256(b''.join(recipe)).hexdigest()[:32]}.safetensors"
    with suppress(ChronopathError):
        return load_arrays(path)
    arrays = make()
    with suppress(OSError):  # reading a run needs no right to write
        path.parent.mkdir(parents=True, exist_ok=True)
        save_arrays(path, arrays)
        for old in sorted(path.parent.glob(f"{kind}-*"), key=lambda each: each.stat().st_mtime)[:-_CACHED]:
            old.unlink()
    return arrays


@contextmanager
def unless_intact(stored: object) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise ChronopathError(f"{stored} is missing or damaged. Restore it from a copy.") from error


def _checksum(arrays: Arrays) -> int:
    """A flipped bit in a weight would otherwise load, and change answers without a word."""
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return total


def pack_json(value: object) -> NDArray[np.uint8]:
    """JSON as an array, so that names travel in the same file as the ids they belong to."""
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def unpack_json(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())
