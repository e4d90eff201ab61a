"""The user's runs: making, finding, renaming and deleting their folders."""

import json
import re
import shutil
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path

from filelock import FileLock

from ..data.dataset import Dataset
from ..errors import ChronopathError, NewerFormatError
from ..failures import explained
from ..storage import home, is_name, move, safe_name, user_path, write_atomically
from .config import RunConfig
from .run import ACTIVE, Run

_NAME = re.compile(r"\w(?:[\w .+=,-]{0,98}[\w+=-])?")


def runs_folder() -> Path:
    return home() / "runs"


def create_run(config: RunConfig, dataset: Dataset, out: Path | None = None) -> Run:
    """A folder with the settings and its own copy of the facts. Nothing is ever overwritten."""
    with explained():
        run = Run(_claim(user_path(out)) if out else _claim_name(f"{config.data}-{config.model}"))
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
    """Never one that a renamed run has had, since links to that run still use it."""
    former = _renamings()
    names = (name for number in count(1) if (name := f"{safe_name(stem)}-{number}") not in former)
    while True:
        with suppress(FileExistsError):
            (folder := runs_folder() / next(names)).mkdir(parents=True)
            return folder


def list_runs() -> list[Run]:
    """The newest first. A damaged run is listed too, so that it can be deleted."""
    made = {}
    for run in map(Run, runs_folder().glob("*/")):
        with suppress(OSError):  # not a run, or deleted this instant
            made[run] = run.config_file.stat().st_mtime
    return sorted(made, key=made.__getitem__, reverse=True)


def find_run(name: str | PathLike[str]) -> Run:
    """By name or by folder. A bare word may be either, but not both."""
    folders = [user_path(name), *([runs_folder() / name] if is_name(name) else [])]
    found = list(dict.fromkeys(folder.resolve() for folder in folders if (folder / "config.json").is_file()))
    if len(found) > 1 and Run(found[0]).data_file.exists():
        raise ChronopathError(f"Two runs are called {str(name)!r}. Give the folder of one: {found[0]} or {found[1]}.")
    if found:
        return Run(found[-1])
    if is_name(name) and (now := renamed_to(str(name))):
        raise ChronopathError(f"The run {str(name)!r} has been renamed to {now!r}.")
    raise ChronopathError(f"There is no run {str(name)!r}. The command `runs` lists them.")


def rename_run(run: Run, name: str) -> Run:
    _require_ours_and_idle(run)
    if not _NAME.fullmatch(name):
        raise ChronopathError("A run's name takes up to 100 letters, digits, spaces, dots and hyphens.")
    if (target := run.folder.with_name(name)).exists():
        raise ChronopathError(f"The name {name!r} is taken.")
    renamed = Run(move(run.folder, target))
    if target.parent == runs_folder().resolve():
        with FileLock(home() / "renamed.lock"):
            former = {old: name if now == run.name else now for old, now in _renamings().items() if old != name}
            write_atomically(home() / "renamed.json", json.dumps(former | {run.name: name}).encode())
    return renamed


def renamed_to(name: str) -> str | None:
    """Today's name of the run that was once called `name`, if it is still there."""
    now = _renamings().get(name)
    return now if now and Run(runs_folder() / now).config_file.is_file() else None


def _renamings() -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((home() / "renamed.json").read_bytes()))
    return {}


def delete_run(run: Run) -> None:
    """Whatever else a user has put in its folder stays, and then so does the folder."""
    _require_ours_and_idle(run)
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


def _require_ours_and_idle(run: Run) -> None:
    try:
        _ = run.config
    except NewerFormatError:
        raise
    except ChronopathError:
        pass  # a damaged run can be tidied away
    if run.status() in ACTIVE:
        raise ChronopathError(f"Run {run.name} is still training. Stop it first.")
