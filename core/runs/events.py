"""The append-only log of JSON lines through which a worker tells the app and the CLI how it is getting on."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

UNDOING = ("undone", "abandoned")  # format 1 logged the second when an update failed


class Event(TypedDict, total=False):
    """Each comment names the kinds that have the key. An epoch, a cell, a phase and a task also hold their figures."""

    kind: str  # also queued, started, outlook and stopped
    time: float
    words: str  # any that is worth a line where there is no progress bar
    message: str  # failed; finished, if only an outlook failed
    note: str  # queued; device, if `auto` passed over a GPU
    learned: int  # finished, undone: the number of snapshots
    stage: str  # progress
    done: float  # progress, phase: from 0 to 1
    seconds_left: float | None  # progress
    snapshot: int  # epoch, cell; snapshot, when work on one begins or begins again
    trained: int  # cell
    tested: int
    phase: str  # phase
    task: str | None  # task, phase; None while preparing for all tasks
    agents: list[float]  # phase


def append_event(path: Path, event: Event) -> None:
    # The line break comes first, so a line cut short by a crash cannot spoil the next one.
    with path.open("a", encoding="utf-8") as log:
        log.write("\n" + json.dumps(event))


def read_events(path: Path) -> list[Event]:
    """The log without half-written lines, and without the attempts at a snapshot that were begun again or undone."""
    events: list[Event] = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError, KeyError, TypeError):
            event = json.loads(line)
            if void_from := ({"snapshot": "snapshot"} | dict.fromkeys(UNDOING, "learned")).get(event["kind"]):
                events = [old for old in events if old.get("snapshot", -1) < event[void_from]]
            events.append(event)
    return events
