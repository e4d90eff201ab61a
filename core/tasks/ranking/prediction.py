"""An answered query, with its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...data.dataset import Dataset
from ...graph.facts import Edge, Fact, Query
from ...models.answers import PathKind
from ...rules.rule import Rule
from ...storage import JsonObject
from .terms import Record


@dataclass(frozen=True)
class Reason:
    """A model's path (see `Path` for the kinds), and the rule that it satisfies, if any."""

    probability: float
    kind: PathKind
    edges: Sequence[Edge]
    rule: Rule | None
    ends: tuple[int, int]  # the subject and the answer
    kin: frozenset[int] = frozenset()  # for a group: the members of the subject's own


@dataclass(frozen=True)
class Answer:
    """`probability` is `background` plus the probabilities of the paths, which come likeliest first."""

    entity: int
    rank: float  # among all entities, unfiltered; ties share their mean
    probability: float
    background: float
    paths: tuple[Reason, ...]
    recorded: bool  # whether the data holds this very fact, in any split
    why_not: str | None = None  # where it has no path: the reason, in words
    between: Sequence[Edge] = ()  # then, or if asked for: its visible facts with the subject, latest first
    known: bool = True  # False if it first appears in a later snapshot; it then comes last, with probability 0


@dataclass(frozen=True)
class Prediction:
    query: Query
    snapshot: int  # whose model answered
    answers: tuple[Answer, ...]
    notes: tuple[str, ...]  # what a reader should know before trusting it
    without: tuple[Fact, ...] = ()  # a what-if's changes
    added: tuple[Fact, ...] = ()
    condition: str = ""  # the question that the probabilities answer
    record: Record = field(default_factory=Record)  # of first answers stated as high as this query's

    @property
    def terms(self) -> str:
        return f"{self.condition} The probabilities take it as given that this happens. {self.record.words}"

    def to_json(self, dataset: Dataset) -> JsonObject:
        def facts(edges: Sequence[Edge]) -> list[list[Any]]:
            return [named_fact(dataset, edge.fact) for edge in edges]

        def path(reason: Reason) -> JsonObject:
            return {
                "probability": reason.probability,
                "kind": reason.kind,
                "rule": reason.rule and reason.rule.to_json(dataset.relations),
                "facts": facts(reason.edges),
            }

        def answer(each: Answer) -> JsonObject:
            evidence = {"paths": list(map(path, each.paths)), "between": facts(each.between)}
            return vars(each) | {"entity": dataset.entities[each.entity]} | evidence

        given = "object" if self.query.relation % 2 else "subject"
        return {
            given: dataset.entities[self.query.subject],
            "relation": dataset.relations[self.query.relation // 2],
            "time": dataset.label(self.query.time),
            "protocol": dataset.protocol,
            "snapshot": self.snapshot + 1,
            "condition": self.condition,
            "record": vars(self.record) | {"words": self.record.words},
            "notes": self.notes,
            "answers": list(map(answer, self.answers)),
        }


def named_fact(dataset: Dataset, fact: Fact) -> list[Any]:
    entities = dataset.entities
    return [
        entities[fact.subject],
        dataset.relations[fact.relation],
        entities[fact.object],
        dataset.label(fact.time),
    ]
