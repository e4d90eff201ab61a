"""What a later file adds to a data set."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints
from ...graph.names import Names, fold
from ..addition import Addition
from ..dataset import Dataset
from ..reading import UpdateReport
from ..splits import TRAIN, Split, split_at_random, split_by_time
from . import limits
from .cells import quoted
from .log import Log, Source, read_log, source_name
from .options import Options
from .strays import refuse_strays

_FEW_TIMES = 5  # with fewer, holding two back would keep the model from most of what is new


def read_addition(dataset: Dataset, source: Source, options: Options | None = None, split_seed: int = 0) -> Addition:
    """The facts of `source` that the data set lacks, as its next snapshot. There may be none."""
    options = options or Options()
    log, name = read_log(source, options, dataset.clock, dataset.origin), source_name(source)
    if log.clock and not dataset.clock:
        raise ChronopathError(f"{name} has a time column, and the run has no dates. Use --columns time=none.")
    if dataset.clock and not log.clock:
        raise ChronopathError(f"{name} has no time column, and the run's facts do. Name it with --columns time=NAME.")
    if all(map(str.isdecimal, log.entities + log.relations)) and not any(map(str.isdecimal, dataset.relations)):
        raise ChronopathError(f"{name} holds ids, and the run knows names. Give a folder with its name tables too.")
    if dataset.clock:
        _refuse_bare_dates(dataset, log)
        if not options.trust_times:
            refuse_strays(log, np.unique(dataset.facts[:, TIME]))
    notes, facts = list(log.origin["notes"]), log.facts.copy()
    ids, entities = _join(dataset.entities, log.entities, facts[:, [SUBJECT, OBJECT]], notes)
    relation_ids, relations = _join(dataset.relations, log.relations, facts[:, RELATION], notes)
    facts[:, [SUBJECT, OBJECT]], facts[:, RELATION] = ids[facts[:, [SUBJECT, OBJECT]]], relation_ids[facts[:, RELATION]]
    limits.ENTITIES.check(len(dataset.entities) + len(entities), f"With {name}, the run")
    limits.RELATIONS.check(len(dataset.relations) + len(relations), f"With {name}, the run")

    end = int(dataset.facts[:, TIME].max())
    overlap = dataset.facts[np.isin(dataset.facts[:, TIME], np.unique(facts[:, TIME]))]
    facts = facts[~pd.DataFrame(np.concatenate([overlap, facts])).duplicated().to_numpy()[len(overlap) :]]
    known, late = len(log.facts) - len(facts), int(np.count_nonzero(facts[:, TIME] <= end)) if dataset.clock else 0
    split = _split(dataset, facts[:, TIME], late, split_seed)
    if not len(facts):
        notes.append(f"The run already holds every fact in {name}, so there is nothing to add.")
    elif known:
        notes.append(f"Facts that the run already holds, which were skipped: {known:,}.")
    if late:
        notes.append(
            f"Facts no later than the run's end, {dataset.label(end)}: {late:,}. "
            "They are learned and serve as history, but the model is not scored on them."
        )
    if len(facts) > late and (split == TRAIN).all():
        brief = ", or span too few times," * bool(dataset.clock)
        notes.append(f"The new facts are too few{brief} to hold any out. All of them are learned.")
    regrouped = _regrouped(dataset, log, ids)
    if regrouped:
        fate = "from this snapshot on" if len(facts) else "which is ignored, as groups change only with new facts"
        notes.append(f"Known entities that are given another group, {fate}: {len(regrouped):,}.")
    if len(entities) == len(log.entities):
        notes.append(f"The run knows none of the entities in {name}. Check that it is the right file.")
    report = UpdateReport(facts=len(facts), known=known, late=late, notes=notes)
    report = cast(UpdateReport, log.origin | report)
    report["new_entities"], report["new_relations"] = len(entities), len(relations)
    if dataset.clock:
        report["first"], report["last"] = map(dataset.label, log.facts[[0, -1], TIME])
    return Addition(
        snapshot=dataset.snapshots,
        facts=facts,
        split=split,
        entities=tuple(log.entities[number] for number in entities),
        relations=tuple(log.relations[number] for number in relations),
        group_labels=tuple(log.group_labels[number] for number in entities) if log.group_labels else (),
        report=report,
        regrouped=regrouped,
        basis=dataset.fingerprint(),
    )


def _refuse_bare_dates(dataset: Dataset, log: Log) -> None:
    """An export that has lost its times of day would add the whole history again, at midnight."""
    assert dataset.clock
    times, known, per_day = log.facts[:, TIME], dataset.facts[:, TIME], dataset.clock.per_day
    if not (times % per_day).any() and np.mean(known % per_day > 0) > 0.5 and times[0] < known.max():
        raise ChronopathError(
            f"{log.place(0)}: this file has dates alone, and the run has times of day, so the facts that it already "
            "holds cannot be recognised. Export the file with its times."
        )


def _regrouped(dataset: Dataset, log: Log, ids: Ints) -> tuple[tuple[int, str], ...]:
    """A blank cell leaves an entity in its group."""
    labels = dataset.labels_at(dataset.snapshots - 1)
    given = zip(ids.tolist(), log.group_labels, strict=False)
    return tuple(
        (entity, label) for entity, label in given if entity < len(labels) and label not in ("", labels[entity])
    )


def _join(known: Names, names: Sequence[str], used: Ints, notes: list[str]) -> tuple[Ints, list[int]]:
    """The data set's id for each of `names`, and which of them are new, in order of first appearance in `used`."""
    ids = np.array([known.ids.get(name, -1) for name in names])
    loose: dict[str, int] = {}
    for number, name in enumerate(known if (ids < 0).any() else ()):
        loose[fold(name)] = -1 if fold(name) in loose else number
    spelled_exactly, respelled = set(ids.tolist()), []
    for number in np.flatnonzero(ids < 0).tolist():
        if (match := loose.get(fold(names[number]), -1)) >= 0 and match not in spelled_exactly:
            ids[number] = match
            respelled.append(f"{quoted(names[number])} as {quoted(known[match])}")
    if respelled:
        notes.append(f"Names matched despite case, spaces or underscores: {len(respelled):,}, such as {respelled[0]}.")
    new = [int(number) for number in pd.unique(used.ravel()) if ids[number] < 0]
    ids[new] = len(known) + np.arange(len(new))
    return ids, new


def _split(dataset: Dataset, times: Ints, late: int, seed: int) -> Split:
    """Late facts come first. The model has trained on what followed them, so they could not test it."""
    split = np.full(len(times), TRAIN, dtype=np.int8)
    if dataset.protocol == "completion":
        split[late:] = split_at_random(len(times) - late, seed, dataset.snapshots)
    elif len(np.unique(times[late:])) >= _FEW_TIMES:
        split[late:] = split_by_time(times[late:])
    return split
