"""A user's log as a data set, with an account of what was understood."""

from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from ...graph.facts import TIME
from ..dataset import Dataset, assemble
from ..reading import Reading
from ..splits import TEST, TRAIN, VALID, Protocol, Split
from .daytime import without_noise
from .leakage import leakage_warnings
from .log import Log, Source, read_log, source_name
from .options import Options
from .snapshots import choose_cuts
from .strays import refuse_stray_end

_FEW_TESTS = 50
_FEW_DAYS = 20
_AGES_PER_WINDOW = 300


def import_data(source: Source, options: Options | None = None, name: str | None = None) -> Dataset:
    """Read a file, a folder, an upload or a DataFrame. Nothing is stored."""
    options = options or Options()
    log = read_log(source, options)
    if not options.step:
        log = without_noise(log)
    if not options.trust_times:
        refuse_stray_end(log)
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
    warnings = leakage_warnings(dataset)
    if shortage := dataset.shortage():
        warnings.append(shortage)
    elif (tests := np.count_nonzero(dataset.split == TEST)) < _FEW_TESTS:
        warnings.append(f"Scores will be rough, as the number of facts held out to test on is only {tests}.")
    origin: Reading = log.origin | {
        "step": log.clock.duration(1 if log.clock.per_day > 1 else dataset.step) if log.clock else None,
        "split": "kept" if split is not None else "by time" if log.clock else "at random",
        "notes": [*log.origin["notes"], *notes, *merged],
        "warnings": warnings,
    }
    window = min(_window(dataset), 10**11)
    scale = max(window // _AGES_PER_WINDOW, 1) if log.clock and log.clock.per_day > 1 else 1
    return replace(dataset, window=window, scale=scale, origin=origin)


def _window(dataset: Dataset) -> int:
    """The lifelong paper's three windows are each about a tenth of their data's time steps.

    Moments come in bursts, whose gaps say little, so they count by their days, or by their span if that is short.
    """
    if not dataset.clock:
        return 1
    times, per_day = np.unique(dataset.facts[:, TIME]), dataset.clock.per_day
    days = np.unique(times // per_day)
    if per_day > 1 and len(days) < _FEW_DAYS:
        return max(int(np.ptp(times)) // 10, 3 * dataset.step)
    return (int(np.median(np.diff(days))) if len(days) > 1 else 1) * per_day * max(3, len(days) // 10)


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
