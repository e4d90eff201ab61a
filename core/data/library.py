"""Imported data sets, kept by name; and the one way to open whatever DATA names."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..errors import ChronopathError
from ..storage import JsonObject, home, safe_name, user_path, write_atomically
from .catalogue import CATALOGUE, load_dataset
from .dataset import Dataset
from .importing.options import Options


def open_dataset(data: str | Path, options: Options | None = None) -> Dataset:
    """A benchmark's name, an imported data set's name, a file or a folder, tried in that order."""
    named = isinstance(data, str) and is_known(data)
    if named and options not in (None, Options()):
        raise ChronopathError(f"{data} is already imported, so options for reading a file do not apply. Give a path.")
    if named:
        return load_dataset(str(data)) if data in CATALOGUE else Dataset.load(_file(str(data), ".safetensors"))
    if not (str(data) and user_path(data).exists()):
        names = ", ".join([*CATALOGUE, *stored_fingerprints()])
        raise ChronopathError(f"There is no data set, file or folder {str(data)!r}. The data sets are: {names}.")
    from .importing.importer import import_data  # loads pandas and pyarrow

    return import_data(data, options)


def is_known(name: str) -> bool:
    """Whether a benchmark or an imported data set has this name."""
    return name in CATALOGUE or name in stored_fingerprints()


def store_dataset(dataset: Dataset, name: str | None = None) -> str:
    """Returns the name that it can be opened by. A name that other data has taken gets a number."""
    stem, fingerprint = safe_name(name or dataset.name), dataset.fingerprint()
    (home() / "datasets").mkdir(parents=True, exist_ok=True)
    with FileLock(home() / "datasets.lock"):
        taken = {each.casefold(): each for each in stored_fingerprints()}
        for chosen in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
            if (other := taken.get(chosen.casefold())) and _fingerprint(other) == fingerprint:
                chosen = other
                break
            if not other and chosen not in CATALOGUE:
                break
        dataset = replace(dataset, name=chosen)
        dataset.save(_file(chosen, ".safetensors"))
        about = dataset.stats() | {"static": dataset.clock is None, "fingerprint": fingerprint}
        write_atomically(_file(chosen, ".json"), json.dumps(about).encode())  # last: it is what lists the data set
    return chosen


def stored_datasets() -> list[JsonObject]:
    """The `stats` of each, with `static`, by name. No facts are read."""
    listed = []
    for path in sorted((home() / "datasets").glob("[!.]*.json")):
        with suppress(OSError, ValueError, TypeError):
            listed.append({"fingerprint": None} | json.loads(path.read_bytes()) | {"name": path.stem})
    return listed


def stored_fingerprints() -> dict[str, str | None]:
    return {each["name"]: each["fingerprint"] for each in stored_datasets()}


def delete_dataset(name: str) -> None:
    """Runs keep their own copy of the facts, so none is harmed."""
    if name not in stored_fingerprints():
        raise ChronopathError(f"There is no imported data set {name!r}. The command `datasets` lists them.")
    for suffix in (".json", ".safetensors"):
        _file(name, suffix).unlink(missing_ok=True)


def _fingerprint(name: str) -> str | None:
    """From the facts themselves, since the one that format 1 listed leaves out the groups."""
    with suppress(ChronopathError):
        return Dataset.load(_file(name, ".safetensors")).fingerprint()
    return None


def _file(name: str, suffix: str) -> Path:
    return home() / "datasets" / (name + suffix)
