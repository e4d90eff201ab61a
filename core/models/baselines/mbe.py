"""L-MBE: MBE's encoder and rule-made links (Cui et al., CIKM 2022), on the shared walking agent.

No entity has an embedding of its own, so a new one is as good as an old one. The links that rules add carry
messages only. No walk crosses one, so every step of a path is a fact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ...graph.facts import OBJECT, Floats, Ints, Mask, ranges
from ...graph.index import MAX_TIME
from ...graph.view import View
from ...rules.mining import mine_rules
from ...rules.rule import NO_STEP, padded
from ..reasoner import Epoch, Lesson
from ..tensors import add_by, add_rows, lookup
from ..walker import WalkSettings
from ..walker.actions import FIRST_RELATION
from ..walker.agent import TemporalAgent
from ..walker.encoder import Context, Embeddings
from ..walker.search import WalkStates

_BODIES = 3  # of two hops, tried for each head
_LEAST_SUPPORT, _RELIABLE_SUPPORT = 10, 100  # the original's
_LINKING_RULES, _ONWARD_EDGES = 200, 3


class MbeSettings(WalkSettings):
    beam: int = Field(50, ge=1, le=1000, description="Walks kept by the search")
    link_confidence: float = Field(0.3, ge=0, le=1, description="Rules more confident than this add links")


@dataclass(frozen=True)
class LinkedContext(Context):
    """Its edges are followed by the links [m] that rules add."""

    premises: Tensor  # [2, m], the edges that each link rests on
    confidence: Tensor

    def support(self, hidden: Tensor | None) -> Tensor:
        """1 for an edge and its rule's confidence for a link, or 0 if it rests on a `hidden` fact."""
        present = super().support(hidden).clamp(max=1)
        return torch.cat([present, self.confidence * lookup(present, self.premises).prod(dim=0)])


class Mbe(TemporalAgent[MbeSettings]):
    def __init__(self, settings: MbeSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        size = settings.dimension
        self.by_relation, self.own, self.neighbours = (nn.Linear(size, size) for _ in range(3))
        self.rules: Tensor = nn.Buffer(torch.zeros(0, 3, dtype=torch.int64))  # head and body, the surest first
        self.confidence: Tensor = nn.Buffer(torch.zeros(0))
        self.rule_support: Tensor = nn.Buffer(torch.zeros(0))

    @property
    def reach(self) -> int:
        return MAX_TIME  # the most recent edges, however old

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        mined = mine_rules(lesson.rules, _BODIES)
        mined = mined.select((mined.length <= 2) & (mined.support >= _LEAST_SUPPORT))
        rules = padded([(NO_STEP,) * 3, *((head, *body) for head, body in mined.signatures())])[1:]
        self.rules, self.confidence = self.tensor(rules), self.tensor(mined.confidence).float()
        self.rule_support = self.tensor(mined.support).float()
        yield from super().fit(lesson)

    def context(self, view: View, block: int) -> Context:
        facts = super().context(view, block)
        rules, confidence = self.rules.cpu().numpy(), self.confidence.cpu().numpy()
        linking = (confidence > self.settings.link_confidence) & (rules.max(axis=1) < 2 * view.relations)
        linking &= rules[:, 0] != rules[:, 1]  # as in the original, no relation is inferred from itself
        edges = torch.stack([facts.source, facts.relation - FIRST_RELATION, facts.target], dim=1).cpu().numpy()
        links, premises, sure = infer_links(edges, *(each[linking][:_LINKING_RULES] for each in (rules, confidence)))
        source, relation, target = self.tensor(np.concatenate([edges, links]).T.copy())
        extended = {"source": source, "relation": relation + FIRST_RELATION, "target": target}
        return LinkedContext(**vars(facts) | extended, premises=self.tensor(premises), confidence=self.tensor(sure))

    def attention(self) -> Tensor:
        """How much each relation's row matters to a query of each, as [rows, rows].

        It is the confidence of the best rule that uses it, in either direction. A query with few rules heeds all alike.
        """
        rows, (head, *body) = len(self.relations), (self.rules + FIRST_RELATION).unbind(1)
        best = self.confidence.new_zeros(rows * rows)
        for used in (*body, *(step ^ 1 for step in body)):  # a missing step marks a row that no edge has
            best.scatter_reduce_(0, head * rows + used, self.confidence, "amax")
        reliability = (add_by(self.rule_support, head, rows) / _RELIABLE_SUPPORT).tanh()[:, None]
        return best.view(rows, rows) * reliability + 1.2 - reliability

    def embed(self, view: View, context: Context, hidden: Tensor | None = None) -> Embeddings:
        """A layer over each entity's relations, then one over its neighbours. A query's subject gets attention."""
        members, rows, weight = len(context.members), len(self.relations), context.support(hidden)
        scale = add_by(weight, context.source, members).clamp(min=1).rsqrt()
        weight = weight * lookup(scale, context.source) * lookup(scale, context.target)
        messages = self.by_relation(self.relations)
        base = add_rows(messages, context.relation, weight, context.source, members).tanh()
        around = self.neighbours(add_rows(base, context.target, weight, context.source, members))

        def asking(subject: Tensor, relation: Tensor) -> Tensor:
            size = len(subject)  # each subject gets one of this many places, and all other entities the next
            place = subject.new_full([members], size).scatter_(0, subject, torch.arange(size, device=self.device))
            cells = lookup(place, context.source) * rows + context.relation
            profile = lookup(add_by(weight, cells, (size + 1) * rows).view(-1, rows), lookup(place, subject))
            heeded = profile * lookup(self.attention(), relation + FIRST_RELATION)
            return torch.tanh(self.own((heeded @ messages).tanh()) + lookup(around, subject))

        entity = torch.tanh(self.own(base) + around)
        return Embeddings(
            entity, context.row, lambda source, relation, target: lookup(self.relations, relation), asking
        )

    def known(self, view: View) -> Mask:
        return np.zeros(view.entities, dtype=np.bool_)

    def embed_times(self, arrival: Tensor, time: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        """MBE is a model of static graphs."""
        return self.relations.new_zeros(1, self.settings.dimension), torch.zeros_like(arrival)

    def reward(self, lesson: Lesson, examples: Tensor, walks: WalkStates, relations: Tensor) -> Tensor:
        return (walks.entity == examples[:, OBJECT]).float()


def infer_links(edges: Ints, rules: Ints, confidence: Floats) -> tuple[Ints, Ints, Floats]:
    """What rules [r, 3], the surest first, add to undated edges [n, 3]: at most n links, each by its surest rule.

    Returns the links [m, 3], the numbers [2, m] of the edges that each rests on, and its rule's confidence [m].
    """
    source, relation, target = edges.T
    entities, relations = int(source.max(initial=0)) + 1, int(max(relation.max(initial=0), rules.max(initial=0))) + 1
    order = np.argsort(key := relation * entities + source, kind="stable")
    key = key[order]
    rule, place = ranges(*(np.searchsorted(key, (rules[:, 1] + end) * entities) for end in (0, 1)))
    first, one_hop = order[place], rules[rule, 2] == NO_STEP
    start, stop = (np.searchsorted(key, rules[rule, 2] * entities + target[first], side) for side in ("left", "right"))
    start, stop = np.where(one_hop, place, start), np.where(one_hop, place + 1, np.minimum(stop, start + _ONWARD_EDGES))
    chain, place = ranges(start, stop)
    rule, first, last = rule[chain], first[chain], order[place]
    links = np.column_stack([source[first], rules[rule, 0], target[last]])
    _, surest = np.unique(links @ [relations * entities, entities, 1], return_index=True)
    new = np.sort(surest[links[surest, 0] != links[surest, 2]])[: len(edges)]
    return links[new], np.stack([first[new], last[new]]), confidence[rule[new]]
