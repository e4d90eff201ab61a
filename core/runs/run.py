"""A run's folder. One worker writes it; everything else reads it, or asks the worker to stop."""

import json
import os
import threading
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from ..data.dataset import Dataset
from ..errors import ChronopathError
from ..rules.rule import RuleTable
from .config import FORMAT_VERSION, RunConfig
from .events import Event, read_events

Status = Literal["starting", "queued", "running", "finished", "stopped", "failed", "interrupted"]
ACTIVE: tuple[Status, ...] = ("starting", "queued", "running")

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

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def config(self) -> RunConfig:
        try:
            stored = json.loads(self.config_file.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise ChronopathError(f"Run {self.name} is from a newer Chronopath. Upgrade to open it.")
            return RunConfig.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ChronopathError(f"{self.config_file} is missing or damaged. Restore it from a copy.") from error

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset.load(self.data_file)

    def snapshot_folder(self, snapshot: int) -> Path:
        """It appears whole, when the snapshot has been learned and scored."""
        return self.folder / "snapshots" / str(snapshot + 1)

    def learned(self) -> int:
        """How many snapshots have a checkpoint."""
        count = 0
        while self.snapshot_folder(count).is_dir():
            count += 1
        return count

    def checked_snapshot(self, snapshot: int | None) -> int:
        """A snapshot that has a checkpoint; by default the latest."""
        learned = self.learned()
        if not learned:
            raise ChronopathError(f"Run {self.name} has not finished a snapshot yet. Wait for it, or resume it.")
        if snapshot is not None and not 0 <= snapshot < learned:
            raise ChronopathError(f"Run {self.name} has learned snapshots 1 to {learned}, not {snapshot + 1}.")
        return learned - 1 if snapshot is None else snapshot

    def summary(self, snapshot: int) -> dict[str, Any]:
        path = self.snapshot_folder(snapshot) / "summary.json"
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, ValueError) as error:
            raise ChronopathError(f"{path} is missing or damaged. Restore it from a copy.") from error

    def rules(self, snapshot: int | None = None) -> RuleTable:
        return RuleTable.load(self.snapshot_folder(self.checked_snapshot(snapshot)) / "rules.safetensors")

    def events(self) -> list[Event]:
        return read_events(self.events_file)

    def status(self) -> Status:
        with suppress(FileNotFoundError):
            if time.time() - self.launch_file.stat().st_mtime < _START_SECONDS:
                return "starting"
        alive = self._has_worker()
        last = next((event["kind"] for event in reversed(self.events())), None)
        if alive:
            return "queued" if last == "queued" else "running"
        endings: dict[str | None, Status] = {"finished": "finished", "stopped": "stopped", "failed": "failed"}
        return endings.get(last, "interrupted")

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
