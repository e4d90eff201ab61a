"""How a worker reports, and learns that it should stop."""

import time
from collections.abc import Callable
from typing import cast

from .events import Event, append_event
from .run import Run

Listener = Callable[[Event], None]
_PROGRESS_SECONDS = 0.5


class Stopped(Exception):
    """The user asked the worker to stop."""


class Reporter:
    def __init__(self, run: Run, listener: Listener | None = None) -> None:
        self._run, self._listener = run, listener
        self._progress: Event = {"stage": "Loading", "done": 0.0, "seconds_left": None}
        self._last_logged = (0.0, "")

    def log(self, kind: str, /, **details: object) -> None:
        event = cast(Event, {"kind": kind, "time": time.time(), **details})
        append_event(self._run.events_file, event)
        if self._listener:
            self._listener(event)

    def check_stop(self) -> None:
        if self._run.stop_file.exists():
            raise Stopped

    def progress(self, stage: str, done: float, seconds_left: float | None) -> None:
        """Cheap enough to call for every batch. It is also where a request to stop takes effect."""
        self.check_stop()
        self._progress = {"stage": stage, "done": done, "seconds_left": seconds_left}
        self._log_progress(stage, self._progress)

    def compiling(self, loops: int | None) -> None:
        """Say why a first run pauses, until `loops` is None."""
        if loops is None:
            self._log_progress(self._progress["stage"], self._progress)
        else:
            stage = f"Compiling loop {loops}, which only a first run has to do"
            words = "Compiling, which only a first run has to do." * (loops == 1)
            self._log_progress("compiling", self._progress | Event(stage=stage, seconds_left=None, words=words))

    def _log_progress(self, activity: str, progress: Event) -> None:
        then, last_activity = self._last_logged
        if activity != last_activity or time.monotonic() - then > _PROGRESS_SECONDS:
            self._last_logged = time.monotonic(), activity
            self.log("progress", **progress)


class Pace:
    """Time left, from the measured speed of each kind of work. `remaining` is in units of each kind."""

    def __init__(self, remaining: dict[str, float]) -> None:
        self._remaining = remaining
        self._done = dict.fromkeys(remaining, 0.0)
        self.seconds = dict.fromkeys(remaining, 0.0)
        self._mark = time.monotonic()

    def advance(self, kind: str, units: float) -> None:
        """Charge the time since the last call to `kind`."""
        self.seconds[kind] += time.monotonic() - self._mark
        self._mark = time.monotonic()
        self._done[kind] += units
        self._remaining[kind] -= units

    def estimate(self) -> tuple[float, float | None]:
        """The share done and the seconds left. Work not yet timed is taken to go at the mean speed."""
        spent, done = sum(self.seconds.values()), sum(self._done.values())
        if not done:
            return 0.0, None
        left = sum(
            max(units, 0) * (self.seconds[kind] / self._done[kind] if self._done[kind] else spent / done)
            for kind, units in self._remaining.items()
        )
        return done / (done + max(sum(self._remaining.values()), 0)), left
