"""Where Chronopath keeps things, and the one way it writes them."""

import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from .errors import ChronopathError

Arrays = dict[str, NDArray[Any]]
ROOT = Path(__file__).resolve().parent.parent


def home() -> Path:
    """The folder of runs and imported data."""
    return Path(os.environ.get("CHRONOPATH_HOME") or platformdirs.user_data_dir("chronopath")).resolve()


def benchmark_folder() -> Path:
    """The folder of downloaded benchmarks, which may be read-only."""
    return Path(os.environ.get("CHRONOPATH_DATA") or home() / "benchmarks").resolve()


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Store named arrays as safetensors, a format whose loading runs no code."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous))


def load_arrays(path: Path) -> Arrays:
    try:
        return safetensors.numpy.load(path.read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise ChronopathError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from error


def pack_json(value: object) -> NDArray[np.uint8]:
    """JSON as an array, so that names travel in the same file as the ids they belong to."""
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def unpack_json(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())
