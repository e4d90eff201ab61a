"""The user's runs: making, finding, renaming and deleting their folders."""

import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..data.dataset import Dataset
from ..errors import ChronopathError
from ..storage import home, safe_name, write_atomically
from .config import RunConfig
from .failures import explained
from .run import ACTIVE, Run

_NAME = re.compile(r"\w(?:[\w .+=,-]{0,98}[\w+=-])?")


def runs_folder() -> Path:
    return home() / "runs"


def create_run(config: RunConfig, dataset: Dataset, out: Path | None = None) -> Run:
    """A folder with the settings and its own copy of the facts. Nothing is ever overwritten."""
    if shortage := dataset.clock and dataset.shortage():
        raise ChronopathError(shortage)
    with explained():
        run = Run(_claim(out) if out else _claim_name(f"{config.data}-{config.model}"))
        try:
            dataset.save(run.data_file)
            save_config(run, config)  # last, because it is what makes the folder a run
        except BaseException:
            _remove(run)
            raise
    return run


def save_config(run: Run, config: RunConfig) -> None:
    write_atomically(run.config_file, config.model_dump_json(indent=2).encode())


def _claim(out: Path) -> Path:
    with suppress(FileExistsError):
        out.mkdir(parents=True, exist_ok=True)
        if not any(out.iterdir()):
            Run(out).events_file.touch(exist_ok=False)  # of two that find it empty, one gets it
            return out
    raise ChronopathError(f"{out} already holds something. Choose a new or empty folder, or resume the run.")


def _claim_name(stem: str) -> Path:
    stem, numbers = safe_name(stem), count(1)
    while True:
        try:
            (folder := runs_folder() / f"{stem}-{next(numbers)}").mkdir(parents=True)
        except FileExistsError:
            continue
        return folder


def list_runs() -> list[Run]:
    """The newest first. A damaged run is listed too, so that it can be deleted."""
    made = {}
    for run in map(Run, runs_folder().glob("*/")):
        with suppress(OSError):  # not a run, or deleted this instant
            made[run] = run.config_file.stat().st_mtime
    return sorted(made, key=made.__getitem__, reverse=True)


def find_run(name: str | Path) -> Run:
    """By name or by folder."""
    for folder in (runs_folder() / name, Path(name)):
        if (folder / "config.json").is_file():
            return Run(folder)
    raise ChronopathError(f"There is no run {str(name)!r}. The command `runs` lists them.")


def rename_run(run: Run, name: str) -> Run:
    _require_idle(run)
    if not _NAME.fullmatch(name):
        raise ChronopathError("A run's name takes up to 100 letters, digits, spaces, dots and hyphens.")
    if (target := run.folder.with_name(name)).exists():
        raise ChronopathError(f"The name {name!r} is taken.")
    return Run(run.folder.rename(target))


def delete_run(run: Run) -> None:
    """Whatever else a user has put in its folder stays, and then so does the folder."""
    _require_idle(run)
    if not (run.config_file.is_file() and (run.data_file.is_file() or run.events_file.is_file())):
        raise ChronopathError(f"{run.folder} is not a run's folder, so it was left alone.")
    _remove(run)


def _remove(run: Run) -> None:
    if (snapshots := run.draft_folder.parent).is_symlink():
        snapshots.unlink()
    elif snapshots.exists():
        shutil.rmtree(snapshots)
    for file in run.files:
        for path in (*run.folder.glob(f".{file.name}.*"), file):  # with the drafts of a killed writer
            path.unlink(missing_ok=True)
    with suppress(OSError):
        run.folder.rmdir()


def _require_idle(run: Run) -> None:
    if run.status() in ACTIVE:
        raise ChronopathError(f"Run {run.name} is still training. Stop it first.")
