"""L-TGAP: T-GAP's attention flow (Jung et al., KDD 2021), fine-tuned on each snapshot. New entities start at random.

All attention starts at the subject. At each step the entities that hold most of it pass it along their edges, and
the others keep theirs. So the attention that ends at an entity is a sum over paths, of a product along each.
"""

from collections.abc import Iterator
from heapq import nlargest
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from ...graph.facts import OBJECT, Ints, Query, as_queries
from ...graph.index import MAX_TIME
from ...graph.view import View
from ..adam import Adam
from ..answers import Path, Scores
from ..links import NO_RETURN
from ..reasoner import Epoch, Lesson, Reasoner
from ..settings import ReasonerSettings
from ..tensors import add_rows, dots, lookup, without_faint_gradients
from ..walker.actions import FIRST_RELATION, GAP_ROWS, Moves, gap_rows
from ..walker.search import Beam, walk_paths, walk_scores

_WINDOWS_ENCODED = 8
_FORBIDDEN, _UNREACHED = 1e9, 1e-4
_MIN_BATCH = 32
_SLIGHTEST, _MOST_PATHS = 1e-6, 50  # of the paths that are listed for an answer


class TgapSettings(ReasonerSettings):
    dimension: int = Field(32, ge=2, le=1024, description="The size of every embedding")
    hops: int = Field(3, ge=1, le=5, description="Steps of attention flow")
    actions: int = Field(48, ge=1, le=1000, description="The most recent edges that an entity's attention flows along")
    nodes: int = Field(5, ge=1, le=100, description="The entities that pass their attention on at each step")
    epochs: int = Field(2, ge=1, description="Passes over each snapshot")
    min_updates: int = Field(100, ge=0, description="A small snapshot takes smaller batches, to get this many updates")
    batch: int = Field(256, ge=1, description="Queries in one update")
    learning_rate: float = Field(0.005, gt=0, description="Adam's step size")
    clip: float = Field(3.0, gt=0, description="The largest norm of a gradient")
    validation_queries: int = Field(200, ge=1, description="Validation queries scored after each epoch")


class Flow(NamedTuple):
    """One step, as [B, N, K]: from each of a query's N attended entities, along each of its K moves."""

    move: Tensor
    target: Tensor
    transition: Tensor  # the share of that entity's attention
    kept: Tensor  # the attention that goes this way and no further
    onward: Tensor  # the target's number among the next step's attended entities, or -1


class Tgap(Reasoner[TgapSettings]):
    def __init__(self, settings: TgapSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        size = settings.dimension
        self.entities, self.relations = (nn.Parameter(torch.zeros(0, size)) for _ in range(2))
        self.ages = nn.Parameter(0.1 * torch.randn(GAP_ROWS, size))  # τ, of the displacement from the query
        self.read = nn.Linear(2 * size, size)  # W_c
        self.preliminary = nn.Linear(2 * size, size)  # of past edges, and of those at the query's time
        self.subgraph = nn.Linear(2 * size, size)
        self.combine = nn.Linear(3 * size, 2 * size)  # W_n and W_h
        self.to_wanted = nn.Linear(2 * size, size)

    def grow(self, view: View) -> None:
        self.extend("entities", view.entities, scale=0.1)
        self.extend("relations", FIRST_RELATION + 2 * view.relations, scale=0.3)

    def flow(self, view: View, queries: Ints, hidden: Tensor | None = None) -> Iterator[Flow]:
        """For queries [B, 3], none of which sees its `hidden` [B] fact."""
        settings, moves, size = self.settings, view.derived(Moves, self.device), len(queries)
        subject, relation, time = self.tensor(queries).unbind(1)
        state = lookup(self.entities, subject)  # g [B * N, d]
        query = self.read(torch.cat([state, lookup(self.relations, relation + FIRST_RELATION)], dim=1))
        node, held = subject[:, None], state.new_ones(size, 1)
        for step in range(settings.hops):
            states = torch.arange(node.numel(), device=self.device)[:, None]
            owner = states[:, 0] // node.shape[1]
            asked, barred = lookup(time, owner), [] if hidden is None else [lookup(hidden, owner)]
            horizon = asked - int(not view.same_time)
            move, arrival, allowed = moves.offered(node.view(-1), asked, horizon, MAX_TIME, settings.actions, *barred)
            target, by = lookup(moves.target, move), lookup(moves.relation, move)
            age = gap_rows(asked[:, None] - arrival, _WINDOWS_ENCODED * settings.window)
            if step:  # going back to the subject would explain nothing
                allowed[:, 1:] &= target[:, 1:] != lookup(subject, owner)[:, None]

            evenly = allowed / allowed.sum(dim=1, keepdim=True)
            around = self._pooled(self.entities, target, by, age, evenly, states, len(states))
            parts = [state, leaky_relu(self.preliminary(around)), lookup(query, owner)]
            wanted = self.to_wanted(leaky_relu(self.combine(torch.cat(parts, dim=1))))
            score = (
                dots(wanted, self.entities, target) + dots(wanted, self.relations, by) + dots(wanted, self.ages, age)
            )
            transition = without_faint_gradients(score).add(~allowed, alpha=-_FORBIDDEN).softmax(dim=1)
            shape, mass = (*node.shape, -1), (transition * held.view(-1, 1)).view(size, -1)
            if step == settings.hops - 1:
                onward = torch.full_like(move, -1)
                yield Flow(*(each.view(shape) for each in (move, target, transition, mass, onward)))
                return
            node, held, onward = most_attended(target.view(size, -1), mass, settings.nodes)
            yield Flow(*(each.view(shape) for each in (move, target, transition, mass * (onward < 0), onward)))

            place = onward.clamp(min=0)
            share = (mass * (onward >= 0) / (held.gather(1, place) + 1e-12)).detach().view_as(move)
            receiver = place.view_as(move) + owner[:, None] * node.shape[1]
            arrived = self._pooled(state, states.expand_as(move), by, age, share, receiver, node.numel())
            state = leaky_relu(self.subgraph(arrived)) + held.view(-1, 1)

    def _pooled(
        self, ends: Tensor, end: Tensor, relation: Tensor, age: Tensor, weight: Tensor, receiver: Tensor, receivers: int
    ) -> Tensor:
        """Sums [receivers, 2d] of the messages ends[end] + r + τ of edges [S, K]: from the past, then the present."""
        slot, weight = (2 * receiver + (age == 0)).view(-1), weight.view(-1)
        by_end, by_relation, by_age = (
            add_rows(table, rows.reshape(-1), weight, slot, 2 * receivers)
            for table, rows in ((ends, end), (self.relations, relation), (self.ages, age))
        )
        return (by_end + by_relation + by_age).view(receivers, -1)

    def ends(self, view: View, queries: Ints, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Entities [B, n], with repeats, and the attention that ends at each."""
        steps = [(each.target.flatten(1), each.kept.flatten(1)) for each in self.flow(view, queries, hidden)]
        entity, mass = (torch.cat(column, dim=1) for column in zip(*steps, strict=True))
        return entity, mass

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        """By the log of the attention that ends at the answer."""
        settings, view, targets = self.settings, lesson.view, lesson.targets
        size = min(settings.batch, max(settings.epochs * len(targets) // max(settings.min_updates, 1), _MIN_BATCH))
        optimiser, batches = Adam(self.parameters(), settings.learning_rate), -(-len(targets) // size)
        for epoch in range(settings.epochs):
            total = torch.zeros((), device=self.device)
            for number, batch in enumerate(np.array_split(lesson.random.permutation(targets), batches)):
                entity, mass = self.ends(view, as_queries(view.edges[batch]), self.tensor(batch >> 1))
                right = (mass * (entity == self.tensor(view.edges[batch])[:, OBJECT, None])).sum(dim=1)
                (loss := -(right + _UNREACHED).log().mean()).backward()
                nn.utils.clip_grad_norm_(self.parameters(), settings.clip)
                optimiser.step(min(1, 2 - 2 * (epoch + number / batches) / settings.epochs))
                total += loss.detach()
                lesson.on_progress((epoch + (number + 1) / batches) / settings.epochs)
            self.check_finite(mean_loss := float(total) / batches)
            yield Epoch((epoch + 1) / settings.epochs, {"loss": mean_loss})

    def score(self, view: View, queries: Ints) -> Scores:
        entity, mass = (each.cpu().numpy() for each in self.ends(view, queries))
        owner = np.arange(len(queries)).repeat(entity.shape[1])
        return walk_scores(view, queries, owner, entity.ravel(), mass.ravel().astype(np.float64))

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        """Each answer's weightiest paths. The attention that came by slighter ones is left to its background."""
        edge_of, finished = view.derived(Moves, self.device).edge, Beam()
        walked, mass, node = np.empty((1, 0), dtype=np.int64), np.ones(1), np.zeros(1, dtype=np.int64)
        for flow in self.flow(view, np.array([query])):
            columns = edge_of[flow.move], flow.target, flow.transition, flow.onward
            edge, target, transition, onward = (each[0].cpu().numpy()[node] for each in columns)
            taken = np.nonzero((mass := mass[:, None] * transition) >= _SLIGHTEST)
            walked, mass, node = np.column_stack([walked[taken[0]], edge[taken]]), mass[taken], onward[taken]
            for row in np.flatnonzero((node < 0) & np.isin(target[taken], answers)):
                finished.append((tuple(view.edge(each) for each in walked[row] if each >= 0), float(mass[row])))
            walked, mass, node = walked[node >= 0], mass[node >= 0], node[node >= 0]
        paths = walk_paths(view, query, answers, finished)
        each_answers = ([path for path in paths if path.answer == answer] for answer in answers)
        return [path for its in each_answers for path in nlargest(_MOST_PATHS, its, lambda path: path.probability)]

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        if entity == query.subject:
            return NO_RETURN
        return f"attention flows along each entity's {self.settings.actions} latest facts, and next to none gets there"


def most_attended(entity: Tensor, mass: Tensor, most: int) -> tuple[Tensor, Tensor, Tensor]:
    """Add up attention [B, n] by entity. Returns the `most` weightiest entities [B, N] and their attention.

    With them comes the number among those of each given entity [B, n], or -1.
    """
    ordered = entity.sort(dim=1).values
    group = torch.searchsorted(ordered, entity)
    held, place = torch.zeros_like(mass).scatter_add(1, group, mass).topk(min(most, mass.shape[1]))
    numbers = torch.arange(place.shape[1], device=place.device).expand_as(place)
    return ordered.gather(1, place), held, torch.full_like(group, -1).scatter_(1, place, numbers).gather(1, group)
