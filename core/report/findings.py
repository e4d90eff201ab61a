"""A static run's findings, phases and results, in words and tables."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from ..data.dataset import Dataset
from ..tasks.pairs.findings import Findings, FoundPath, Option, Step
from .rule_sentences import rule_words
from .words import chain_words, counted, directed, fact_words

_RECORDED = {
    "train": "It is a training fact.",
    "valid": "The data records it, held out for validation.",
    "test": "The data records it, held out for the test.",
    None: "The data does not record it.",
}


def supporting_rules(findings: Findings) -> list[FoundPath]:
    """A rule that does no better than having no evidence supports nothing."""
    floor = findings.base_rate
    return [path for path in findings.rules if floor is None or (path.weight or 0) > floor]


def paths_to_show(findings: Findings) -> list[FoundPath]:
    """What the walks found, after the best chains that support the fact but that no walk happened to take."""
    walked = {path.rule.body for path in findings.paths}
    return [*(path for path in supporting_rules(findings)[:2] if path.rule.body not in walked), *findings.paths]


def verdict(dataset: Dataset, findings: Findings) -> str:
    score, base = f"score {findings.support:.2f}", findings.base_rate
    if base is None:
        score += ", which only ranks it among other pairs"
    elif findings.parts:
        score += f" by its paths and its tail together, against {base:.2f} with no evidence"
    elif supporting_rules(findings):
        score += f", against {base:.2f} with no evidence. {_rule_reason(dataset, findings, findings.support)}"
    elif findings.support < base:
        score += (
            f", below the {base:.2f} of a pair with no evidence. {_rule_reason(dataset, findings, findings.support)}"
        )
    else:
        score = f"no learned rule supports this, so it has the score of a pair with no evidence, {findings.support:.2f}"
    return f"{fact_words(dataset, findings.fact)}: {score}. {_RECORDED[findings.recorded]}"


def parts_words(dataset: Dataset, findings: Findings) -> dict[str, str]:
    """Each part of the score as a heading and its reason; none if the score is of one part."""
    if not (parts := findings.parts):
        return {}
    fact = findings.fact
    head, tail = dataset.entities[fact.subject], dataset.entities[fact.object]
    ending = counted(parts.answers, "training fact") if parts.answers else "no training fact"
    return {
        f"By the paths alone: {parts.paths:.2f}": f"{_rule_reason(dataset, findings, parts.paths)}.",
        f"By the tail alone: {parts.tail:.2f}": (
            f"{tail} is the tail of {ending} of “{dataset.relations[fact.relation]}”. Of the relation's "
            f"{counted(parts.other_tails, 'other tail')}, the learned vectors rate {parts.nearer_tails or 'none'} "
            f"as a better fit for {head}. The tail's own relations count too."
        ),
    }


def _rule_reason(dataset: Dataset, findings: Findings, by_paths: float) -> str:
    if rules := supporting_rules(findings):
        return f"It rests on the rule: {rule_words(dataset, rules[0].rule.head, rules[0].rule.body)}"
    if by_paths < (findings.base_rate or 0):
        return "The only learned rules that connect the two did worse than chance in training"
    return "No learned rule supports this fact"


def found_table(dataset: Dataset, paths: Sequence[FoundPath]) -> pd.DataFrame:
    rows = [
        (chain_words(dataset, path.edges), len(path.edges), path.walks, path.weight, path.rule.confidence)
        for path in paths
    ]
    return pd.DataFrame(rows, columns=["path", "hops", "walks", "support", "confidence"])


def option_words(dataset: Dataset, step: Step, option: Option, reached: str = "…") -> str:
    here = dataset.entities[step.entity]
    return "Stop" if option.relation is None else directed(dataset, here, option.relation, reached)


def path_steps(steps: Sequence[Step]) -> list[int]:
    """The places of the steps that are left when a walk's loops are erased: its last departure from each entity."""
    visits = [steps[0].entity, *(step.reached for step in steps)]
    last_visit = {entity: place for place, entity in enumerate(visits)}
    kept, place = [], last_visit[visits[0]]
    while place < len(steps):
        kept.append(place)
        place = last_visit[visits[place + 1]]
    return kept


def stretches(steps: Sequence[Step]) -> dict[range, int | None]:
    """A walk's steps in runs: each hop of its path with its number, and the detours between them."""
    kept = path_steps(steps)
    cuts = sorted({0, *kept, *(place + 1 for place in kept), len(steps)})
    return {range(first, stop): kept.index(first) + 1 if first in kept else None for first, stop in pairwise(cuts)}


def walk_table(dataset: Dataset, steps: Sequence[Step]) -> pd.DataFrame:
    """One row for each of its `stretches`."""

    def row(places: range, hop: int | None) -> tuple[str, str, str]:
        first, names = steps[places[0]], dataset.entities
        numbers = f"{places.start + 1}" + f" to {places.stop}" * (len(places) > 1)
        if hop:
            return numbers, option_words(dataset, first, first.chosen, names[first.reached]), f"hop {hop}"
        if any(steps[place].reached != first.entity for place in places):
            return numbers, f"A loop of {len(places)} steps, from {names[first.entity]} and back", "erased"
        return numbers, f"It stays at {names[first.entity]}", "erased"

    return pd.DataFrame([row(*each) for each in stretches(steps).items()], columns=["steps", "move", "in the path"])


def step_words(dataset: Dataset, step: Step) -> str:
    chosen, here = step.chosen, dataset.entities[step.entity]
    if chosen.relation is None:
        return f"At {here} it chose to stop."
    if not chosen.valid:
        return f"At {here} it tried “{dataset.relations[chosen.relation // 2]}”, which leads nowhere, and lost a step."
    crossed = directed(dataset, here, chosen.relation, dataset.entities[step.reached])
    return f"At {here} it crossed: {crossed}."


def options_table(dataset: Dataset, step: Step, value_name: str | None) -> pd.DataFrame:
    rows = [(option_words(dataset, step, each), each.value, each.valid, each.chosen) for each in step.options]
    table = pd.DataFrame(rows, columns=["action", value_name or "value", "leads somewhere", "chosen"])
    return table.dropna(axis=1, how="all")
