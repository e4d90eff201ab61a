"""A run's folder. One worker writes it; everything else reads it, or asks the worker to stop."""

import json
import os
import threading
import time
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from ..data.addition import Addition, extended
from ..data.dataset import Dataset
from ..errors import ChronopathError, NewerFormatError
from ..storage import FORMAT_VERSION, JsonObject, unless_intact
from .config import RunConfig
from .events import UNDOING, Event, read_events

Status = Literal["starting", "queued", "running", "finished", "stopped", "failed", "interrupted"]
ACTIVE: tuple[Status, ...] = ("starting", "queued", "running")

ADDITION_FILE = "added.safetensors"  # in the folder of a snapshot that an update made
_START_SECONDS = 30
_PROBING = threading.Lock()  # two tabs probing the lock at once would take each other for a worker


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.config_file = self.folder / "config.json"
        self.data_file = self.folder / "data.safetensors"
        self.events_file = self.folder / "events.jsonl"
        self.lock_file = self.folder / "worker.lock"
        self.launch_file = self.folder / "launched"  # from the launch until the worker holds the lock
        self.stop_file = self.folder / "stop"
        self.update_file = self.folder / "update.safetensors"  # facts that wait to be learned
        self.fill_file = self.folder / "fill"
        self.horizon_file = self.folder / "horizon"  # that of an outlook which has been asked for
        self.log_file = self.folder / "worker.log"  # what a detached worker prints
        self.draft_folder = self.folder / "snapshots" / "draft"
        self._loaded: tuple[list[tuple[int, int]], Dataset] | None = None  # with the stamps of its updates

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def files(self) -> list[Path]:
        """All that may lie beside the snapshots. The config comes last, as deleting it ends the run."""
        signals = self.lock_file, self.launch_file, self.stop_file, self.update_file, self.fill_file, self.horizon_file
        return [*signals, self.log_file, self.data_file, self.events_file, self.config_file]

    @cached_property
    def config(self) -> RunConfig:
        with unless_intact(self.config_file):
            stored = json.loads(self.config_file.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise NewerFormatError(f"Run {self.name} is from a newer Chronopath. Upgrade to open it.")
            if stored["format"] == 1 and stored["device"] == "cuda:0":  # it stored what `auto` had found
                stored["device"] = "auto"
            return RunConfig.model_validate(stored)

    @property
    def dataset(self) -> Dataset:
        """The facts it began with and those of every finished update. It is the same object until those change."""
        learned, files = self.learned(), self.additions()
        stamps = [(file.stat().st_mtime_ns, file.stat().st_size) for file in files]
        known, dataset = self._loaded or ([], None)
        if dataset is None or known != stamps[: len(known)]:
            known, dataset = [], Dataset.load(self.data_file)
            if dataset.fingerprint(self.config.format) != self.config.data_hash:
                raise ChronopathError(f"{self.data_file} holds other facts than the run's. Restore it from a copy.")
        dataset = extended(dataset, list(map(Addition.load, files[len(known) :])))
        if dataset.snapshots < learned:
            raise ChronopathError(f"An {ADDITION_FILE} of run {self.name} is missing. Restore it from a copy.")
        self._loaded = stamps, dataset
        return dataset

    def additions(self) -> list[Path]:
        """The files of the finished updates, in order."""
        files = (self.snapshot_folder(snapshot) / ADDITION_FILE for snapshot in range(self.learned()))
        return [file for file in files if file.exists()]

    def has_own_facts(self) -> bool:
        """Whether any came from a user, as opposed to a benchmark."""
        return bool(self.dataset.origin or self.additions())

    def identity(self) -> dict[str, str]:
        """What every kind of results begins with."""
        return {
            "run": self.name,
            "folder": str(self.folder),
            "data": self.config.data,
            "model": self.config.model,
            "protocol": self.config.protocol,
        }

    def snapshot_folder(self, snapshot: int) -> Path:
        """It appears whole, when the snapshot has been learned and scored."""
        return self.folder / "snapshots" / str(snapshot + 1)

    def final_file(self, snapshot: int) -> Path:
        """The checkpoint that has learned the held-out facts too. Only a user's data has one, where it ended."""
        return self.snapshot_folder(snapshot) / "final.safetensors"

    def outlook_file(self, snapshot: int, horizon: int) -> Path:
        return self.snapshot_folder(snapshot) / f"outlook-{horizon}.safetensors"

    def horizons(self, snapshot: int) -> list[int]:
        """Those for which an outlook was fitted on the facts up to that snapshot, the latest fitted first."""
        files = sorted(self.snapshot_folder(snapshot).glob("outlook-*.safetensors"), key=os.path.getmtime, reverse=True)
        return [int(file.stem.removeprefix("outlook-")) for file in files]

    def learned(self) -> int:
        """How many snapshots have a checkpoint."""
        return next(snapshot for snapshot in count() if not self.snapshot_folder(snapshot).is_dir())

    def checked_snapshot(self, snapshot: int | None) -> int:
        """A snapshot that has a checkpoint; by default the latest."""
        learned = self.learned()
        if not learned:
            raise ChronopathError(f"Run {self.name} has not finished a snapshot yet. Wait for it, or resume it.")
        if snapshot is not None and not 0 <= snapshot < learned:
            raise ChronopathError(f"Run {self.name} has learned snapshots 1 to {learned}, not {snapshot + 1}.")
        return learned - 1 if snapshot is None else snapshot

    def summary(self, snapshot: int) -> JsonObject:
        with unless_intact(path := self.snapshot_folder(snapshot) / "summary.json"):
            return dict(json.loads(path.read_bytes()))

    def events(self) -> list[Event]:
        return read_events(self.events_file)

    def latest(self, kind: str | None = None) -> Event:
        """Empty if there is none."""
        return next((event for event in reversed(self.events()) if kind in (None, event["kind"])), Event())

    def status(self) -> Status:
        with suppress(FileNotFoundError):
            if time.time() - self.launch_file.stat().st_mtime < _START_SECONDS:
                return "starting"
        alive = self._has_worker()
        last = self.latest()
        if alive:
            return "queued" if last.get("kind") == "queued" else "running"
        if (kind := last.get("kind")) in ("finished", *UNDOING):
            return "interrupted" if self.has_order() or self.learned() < last.get("learned", 0) else "finished"
        if self.wants_only_an_outlook():
            return "finished"
        return "stopped" if kind == "stopped" else "failed" if kind == "failed" else "interrupted"

    def pending(self) -> Addition | None:
        """The facts that were accepted and are not learned yet."""
        addition = Addition.load(self.update_file) if self.update_file.exists() else None
        # A worker may have been killed just after it had stored them.
        return addition if addition and addition.snapshot == self.learned() else None

    def has_order(self) -> bool:
        """Whether an update, or the filling of the matrix, has been asked for and is not done."""
        return self.update_file.exists() or self.fill_file.exists()

    def wants_only_an_outlook(self) -> bool:
        """Such work leaves a run finished, however it ends."""
        return self.horizon_file.exists() and not self.has_order()

    def problem(self) -> str | None:
        """Why the latest work failed, if it did."""
        return self.latest().get("message")

    def request_stop(self) -> None:
        self.stop_file.touch()

    def _has_worker(self) -> bool:
        """The system frees a lock when its holder dies, which no process id can promise."""
        if not os.access(self.lock_file, os.W_OK):
            return False
        try:
            with _PROBING, FileLock(self.lock_file, timeout=0):
                return False
        except Timeout:
            return True
