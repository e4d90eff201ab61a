"""The append-only log through which a worker tells the app and the CLI how it is getting on.

Each line is a JSON object with a `kind` and a `time`:

- queued, started, stopped, finished; failed, with a `message`
- device: the `device` in use, and a `note` if `auto` passed over a GPU
- undone: an update was taken back, and the run is as it was, with `learned` snapshots
- snapshot: work on `snapshot` begins, or begins again
- epoch: `snapshot`, `position` (snapshots learned, with a fraction), `valid_mrr`, and the model's figures
- cell: `trained`, `tested`, and the metrics of one cell of the matrix
- progress: `stage` in words, `done` from 0 to 1, and `seconds_left` once it can be told; `loops` while compiling
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

Event = dict[str, Any]
UNDOING = ("undone", "abandoned")  # format 1 logged the second when an update failed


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
