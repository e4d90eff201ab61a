"""A user's log as a data set, with an account of what was understood."""

from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from ...graph.facts import TIME
from ..dataset import Dataset, assemble
from ..splits import TEST, TRAIN, VALID, Protocol, Split
from .flattery import flattering
from .log import Log, Source, read_log, source_name
from .options import Options
from .snapshots import choose_cuts

_FEW_TESTS = 50


def import_data(source: Source, options: Options | None = None, name: str | None = None) -> Dataset:
    """Read a file, a folder, an upload or a DataFrame. Nothing is stored."""
    options = options or Options()
    log = read_log(source, options)
    split, protocol, notes = _protocol(log, options)
    cuts, merged = choose_cuts(log.facts, log.clock, options.snapshots) if log.clock and split is None else ([], [])
    dataset = assemble(
        name or PurePath(source_name(source).removesuffix(".gz")).stem or "data",
        log.facts,
        log.entities,
        log.relations,
        log.clock,
        protocol=protocol,
        window=1,
        cuts=cuts,
        split=split,
        group_labels=log.group_labels,
    )
    # The lifelong paper's three windows are each about a tenth of their data's time steps.
    window = dataset.step * max(3, len(np.unique(log.facts[:, TIME])) // 10) if log.clock else 1
    warnings = flattering(dataset)
    if shortage := dataset.shortage():
        warnings.append(shortage)
    elif (tests := np.count_nonzero(dataset.split == TEST)) < _FEW_TESTS:
        warnings.append(f"Scores will be rough, as the number of facts held out to test on is only {tests}.")
    origin = log.origin | {
        "step": log.clock and log.clock.duration(dataset.step),
        "split": "kept" if split is not None else "by time" if log.clock else "at random",
        "notes": [*log.origin["notes"], *notes, *merged],
        "warnings": warnings,
    }
    return replace(dataset, window=min(window, 10**11), origin=origin)


def _protocol(log: Log, options: Options) -> tuple[Split | None, Protocol, list[str]]:
    """The files' own split where it can be kept, and the protocol that is honest for it."""
    protocol: Protocol = "forecast" if log.clock else "completion"
    if log.split is None:
        return None, protocol, []
    if not {TRAIN, TEST} <= set(np.unique(log.split)):
        return None, protocol, ["There is no test file, so the facts were split anew."]
    if not log.clock:
        return log.split, protocol, []
    if options.snapshots not in (None, 1, "1"):
        return None, protocol, ["The files' own split was not kept, because each snapshot needs its own."]
    parts = [times for part in (TRAIN, VALID, TEST) if len(times := log.facts[log.split == part, TIME])]
    if all(earlier[-1] < later[0] for earlier, later in pairwise(parts)):
        return log.split, protocol, []
    note = (
        "The train, valid and test files overlap in time, so their split is kept under the completion protocol. "
        "--protocol forecast splits the facts anew, by time."
    )
    return log.split, "completion", [note]
