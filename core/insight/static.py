"""A static run's findings, phases and results, in words and tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..runs.events import Event
from ..runs.static.findings import Findings, FoundPath, Option, Step
from .words import chain_words, directed, fact_words, rule_words

SCORES = ("success_rate", "fact_map", "link_mrr")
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
    claim, rules = fact_words(dataset, findings.fact), supporting_rules(findings)
    if findings.base_rate is None:
        support = f"score {findings.support:.2f}, which only ranks it among other pairs"
    elif rules:
        support = (
            f"support {findings.support:.2f}, against {findings.base_rate:.2f} with no evidence. "
            f"It rests on the rule: {rule_words(dataset, rules[0].rule.head, rules[0].rule.body)}"
        )
    else:
        support = f"no learned rule supports this, so it stays at {findings.support:.2f}"
    return f"{claim}: {support}. {_RECORDED[findings.recorded]}"


def found_table(dataset: Dataset, paths: Sequence[FoundPath]) -> pd.DataFrame:
    rows = [
        (chain_words(dataset, path.edges), len(path.edges), path.walks, path.weight, path.rule.confidence)
        for path in paths
    ]
    return pd.DataFrame(rows, columns=["path", "hops", "walks", "support", "confidence"])


def option_words(dataset: Dataset, step: Step, option: Option) -> str:
    return "Stop" if option.relation is None else directed(dataset, dataset.entities[step.entity], option.relation, "…")


def step_words(dataset: Dataset, step: Step) -> str:
    chosen, here = next(option for option in step.options if option.chosen), dataset.entities[step.entity]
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


def phase_table(events: Sequence[Event], phase: str, task: str | None = None) -> pd.DataFrame:
    """One row an epoch, from `phases`. Each local agent's success has a column of its own."""
    return pd.DataFrame(
        {key: value for key, value in event.items() if key not in ("kind", "time", "phase", "task", "agents")}
        | {f"agent {number}": success for number, success in enumerate(event.get("agents", ()), 1)}
        for event in events
        if event["phase"] == phase and event["task"] in (task, None)
    )


def tasks_table(figures: dict[str, Any]) -> pd.DataFrame:
    """Each task of `static_results`, then their mean, and chance."""
    keys = ("test_pairs", "ceiling", "success_rate", "valid_steps", "fact_map", "link_mrr", "link_hits10")
    rows = [*figures["tasks"], figures | {"task": "Mean over tasks"}]
    rows.append(figures["chance"] | {"task": "Chance", "test_pairs": figures["test_pairs"]})
    return pd.DataFrame({key: row.get(key) for key in ("task", *keys)} for row in rows).dropna(axis=1, how="all")
