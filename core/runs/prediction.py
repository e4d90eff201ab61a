"""An answered query, with its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..data.dataset import Dataset
from ..graph.facts import Edge, Fact, Query
from ..models.answers import PathKind
from ..rules.rule import Rule

NamedFact = tuple[str, str, str, object]


@dataclass(frozen=True)
class Reason:
    """A model's path (see `Path` for the kinds), and the rule that it satisfies, if any."""

    probability: float
    kind: PathKind
    edges: Sequence[Edge]
    rule: Rule | None


@dataclass(frozen=True)
class Answer:
    """`probability` is `background` plus the probabilities of the paths, which come likeliest first."""

    entity: int
    rank: float  # among all entities, unfiltered; ties share their mean
    probability: float
    background: float
    paths: tuple[Reason, ...]
    recorded: bool  # whether the data holds this very fact, in any split


@dataclass(frozen=True)
class Prediction:
    query: Query
    snapshot: int  # whose model answered
    answers: tuple[Answer, ...]
    notes: tuple[str, ...]  # what a reader should know before trusting it
    without: tuple[Fact, ...] = ()  # a what-if's changes
    added: tuple[Fact, ...] = ()

    def to_json(self, dataset: Dataset) -> dict[str, Any]:
        def path(reason: Reason) -> dict[str, Any]:
            return {
                "probability": reason.probability,
                "kind": reason.kind,
                "rule": reason.rule and reason.rule.to_json(dataset.relations),
                "facts": [named_fact(dataset, edge.fact) for edge in reason.edges],
            }

        answers = [
            vars(answer) | {"entity": dataset.entities[answer.entity], "paths": list(map(path, answer.paths))}
            for answer in self.answers
        ]
        given = "object" if self.query.relation % 2 else "subject"
        return {
            given: dataset.entities[self.query.subject],
            "relation": dataset.relations[self.query.relation // 2],
            "time": dataset.label(self.query.time),
            "protocol": dataset.protocol,
            "snapshot": self.snapshot + 1,
            "notes": self.notes,
            "answers": answers,
        }


def named_fact(dataset: Dataset, fact: Fact) -> list[Any]:
    entities = dataset.entities
    return [
        entities[fact.subject],
        dataset.relations[fact.relation],
        entities[fact.object],
        dataset.label(fact.time),
    ]
