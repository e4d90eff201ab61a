"""What a path finder has to say about one pair."""

from dataclasses import dataclass

from ...data.dataset import Dataset
from ...graph.facts import Edge, Fact
from ...rules.rule import Rule
from ...storage import JsonObject


@dataclass(frozen=True)
class Option:
    """One action that the agent weighed."""

    relation: int | None  # directed; None is stop
    value: float | None
    valid: bool  # whether the entity has the relation
    chosen: bool


@dataclass(frozen=True)
class Step:
    entity: int
    reached: int  # the same entity after an invalid relation or stop
    options: tuple[Option, ...]  # the best first; the chosen one is always among them

    @property
    def chosen(self) -> Option:
        return next(option for option in self.options if option.chosen)


@dataclass(frozen=True)
class FoundPath:
    """A chain of training facts from the source to the target, and its rule."""

    edges: tuple[Edge, ...]
    rule: Rule  # counted on all training facts
    weight: float | None  # the support that the rule gives; None if the model did not learn it
    walks: int  # how many of the walks took this path
    steps: tuple[Step, ...]  # of the shortest such walk, detours included; none if no walk took it


@dataclass(frozen=True)
class Parts:
    """The two parts of a score that judges the tail too, each as the score that it would give alone."""

    paths: float
    tail: float
    answers: int  # training facts of the relation that end at this tail
    other_tails: int  # of those facts
    nearer_tails: int  # among them, by TransE


@dataclass(frozen=True)
class Findings:
    fact: Fact
    recorded: str | None  # "train", "valid" or "test", if the data holds the fact
    support: float  # the score that fact prediction ranks
    parts: Parts | None  # None if the score has only one
    base_rate: float | None  # the support of a pair with no evidence; None if support is not a confidence
    walks: int
    arrivals: int
    paths: tuple[FoundPath, ...]  # what the walks found, the best supported first
    rules: tuple[FoundPath, ...]  # the learned rules that connect the pair, the surest first, each with a chain
    failed_walk: tuple[Step, ...]  # one that did not arrive, if any
    value_name: str | None  # what Option.value is
    notes: tuple[str, ...]

    def to_json(self, dataset: Dataset) -> JsonObject:
        entities, relations = dataset.entities, dataset.relations

        def option(each: Option) -> JsonObject:
            name = None if each.relation is None else relations[each.relation // 2]
            return vars(each) | {"relation": name, "inverse": bool((each.relation or 0) % 2)}

        def step(each: Step) -> JsonObject:
            options = list(map(option, each.options))
            return {"entity": entities[each.entity], "reached": entities[each.reached], "options": options}

        def path(each: FoundPath) -> JsonObject:
            facts = (edge.fact for edge in each.edges)
            return {
                "facts": [[entities[fact.subject], relations[fact.relation], entities[fact.object]] for fact in facts],
                "rule": each.rule.to_json(relations),
                "weight": each.weight,
                "walks": each.walks,
                "steps": list(map(step, each.steps)),
            }

        plain = ("recorded", "support", "base_rate", "walks", "arrivals", "value_name", "notes")
        return {
            "source": entities[self.fact.subject],
            "relation": relations[self.fact.relation],
            "target": entities[self.fact.object],
            **{key: getattr(self, key) for key in plain},
            "parts": vars(self.parts) if self.parts else None,
            "paths": list(map(path, self.paths)),
            "rules": list(map(path, self.rules)),
            "failed_walk": list(map(step, self.failed_walk)),
        }
