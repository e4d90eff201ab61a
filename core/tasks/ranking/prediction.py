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

LOOK_ALIKES = ("like_subject", "like_answers")


@dataclass(frozen=True)
class Reason:
    """A model's path (see `Path` for the kinds), and the rule that it satisfies, if any."""

    probability: float
    kind: PathKind
    edges: Sequence[Edge]
    rule: Rule | None
    ends: tuple[int, int]  # the subject and the answer
    kin: frozenset[int] = frozenset()  # for a group: the members of the subject's own
    among: int = 0  # for look-alikes: how many could have borne the answer out

    @property
    def alike(self) -> list[int]:
        """The look-alikes that do bear it out. Other kinds of path have none."""
        return [edge.source for edge in self.edges[1::2]] if self.kind in LOOK_ALIKES else []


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
    in_graph: bool = False  # without dates, a fact that the query sees is no candidate, and likewise comes last

    @property
    def is_ranked(self) -> bool:
        return self.known and not self.in_graph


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
    in_graph: tuple[int, ...] = ()  # without dates: the answers that the query sees, which are not predicted

    @property
    def terms(self) -> str:
        return f"{self.condition} The “if” is taken as given. {self.record.words}"

    def to_json(self, dataset: Dataset) -> JsonObject:
        def facts(edges: Sequence[Edge]) -> list[list[Any]]:
            return [named_fact(dataset, edge.fact) for edge in edges]

        def path(reason: Reason) -> JsonObject:
            return {
                "probability": reason.probability,
                "kind": reason.kind,
                "rule": reason.rule and reason.rule.to_json(dataset.relations),
                "facts": facts(reason.edges),
            } | ({"count": len(reason.alike), "among": reason.among} if reason.alike else {})

        def answer(each: Answer) -> JsonObject:
            evidence = {"paths": list(map(path, each.paths)), "between": facts(each.between)}
            rank = None if each.in_graph else each.rank
            return vars(each) | {"entity": dataset.entities[each.entity], "rank": rank} | evidence

        given = "object" if self.query.relation % 2 else "subject"
        return {
            given: dataset.entities[self.query.subject],
            "relation": dataset.relations[self.query.relation // 2],
            **({"time": dataset.label(self.query.time)} if dataset.clock else {}),
            "in_graph": [dataset.entities[entity] for entity in self.in_graph],
            "protocol": dataset.protocol,
            "snapshot": self.snapshot + 1,
            "condition": self.condition,
            "record": vars(self.record) | {"words": self.record.words},
            "notes": self.notes,
            "answers": list(map(answer, self.answers)),
        }


def named_fact(dataset: Dataset, fact: Fact) -> list[Any]:
    names = [dataset.entities[fact.subject], dataset.relations[fact.relation], dataset.entities[fact.object]]
    return [*names, dataset.label(fact.time)] if dataset.clock else names
