"""Eq. 6 to 8: embeddings of entities and edges, from the facts around them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints, Mask
from ...graph.view import View
from ..tensors import add_by, add_rows, lookup, plus_, times
from . import Pooling
from .actions import FIRST_RELATION

_MOST_CONTEXT = 20_000  # facts, under forecast
_BLOCKS_PER_WINDOW = 8


class Embeddings(NamedTuple):
    entity: Tensor  # u_e [members, d]
    row: Tensor  # each entity's row of that table
    edge: Callable[[Tensor, Tensor, Tensor], Tensor]  # u_g [n, d] of rows (source, relation, target) [n]
    asking: Callable[[Tensor, Tensor], Tensor] | None = None  # u_eq [B, d] of (row, relation) [B], if it is not u_e


def block_of(view: View, times: Ints, window: int) -> Ints:
    """Queries of one block share an encoding. It is the snapshot or, under forecast, a short run of times."""
    length = max(window // _BLOCKS_PER_WINDOW, 1)
    return np.full(len(times), view.start) if view.same_time else times // length * length


@dataclass(frozen=True)
class Context:
    """G^s: the distinct undated edges [n] that a block's messages pass along.

    Their ends are numbered among the `members`. Entities with no edge here and no past all get one embedding, so a
    single member stands for them, and the cost follows the block's size rather than the graph's.
    """

    members: Tensor  # entities
    row: Tensor  # [entities], each one's number among the members
    source: Tensor
    relation: Tensor
    target: Tensor
    repeats: Tensor  # how many dated edges each stands for
    of_edge: Tensor  # which of them each dated edge is, from the view's `first_edge` on
    first_edge: int
    same_time: bool

    @classmethod
    def of(cls, view: View, block: int, window: int, known: Mask, device: torch.device) -> "Context":
        """Entities that are `known` [entities] have embeddings of their own, whatever their edges."""
        first, stop = np.searchsorted(view.facts[:, TIME], [block - window, block]).tolist()
        first, stop = (stop, len(view.facts)) if view.same_time else (max(first, stop - _MOST_CONTEXT), stop)
        edges = view.edges[2 * first : 2 * stop]
        keys = (edges[:, SUBJECT] * view.entities + edges[:, OBJECT]) * 2 * view.relations + edges[:, RELATION]
        _, example, of_edge, repeats = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        source, relation, target, _ = edges[example].T.copy()
        distinct = known | (np.bincount(source, minlength=view.entities) > 0)
        members = np.append(np.flatnonzero(distinct), np.flatnonzero(~distinct)[:1])
        row = np.where(distinct, distinct.cumsum() - 1, len(members) - 1)
        tensor = partial(torch.as_tensor, device=device)
        edges_ = tensor(row[source]), tensor(relation + FIRST_RELATION), tensor(row[target])
        return cls(tensor(members), tensor(row), *edges_, tensor(repeats), tensor(of_edge), 2 * first, view.same_time)

    def support(self, hidden: Tensor | None) -> Tensor:
        """How many facts stand behind each edge [n], less the `hidden` ones."""
        if hidden is None or not self.same_time:  # under forecast the context ends before its block's facts
            return self.repeats.float()
        # A fact from before the snapshot, such as one that came late, is not among these edges: it marks place 0.
        places = (torch.cat([2 * hidden, 2 * hidden + 1]) - self.first_edge + 1).clamp(min=0)
        is_hidden = self.of_edge.new_zeros(1 + len(self.of_edge)).index_fill_(0, places, 1)[1:]
        return (self.repeats - add_by(is_hidden, self.of_edge, len(self.repeats))).float()


class Pool:
    """Gathers a message for each edge into [members, 2d]: from outgoing edges, then from incoming ones.

    A plain sum saturates tanh at hubs, and a mean cannot tell a hub from a stranger. `log` lies between them.
    """

    def __init__(self, context: Context, hidden: Tensor | None, pooling: Pooling) -> None:
        self.slot = 2 * context.source + (context.relation - FIRST_RELATION) % 2
        support, self.members = context.support(hidden), len(context.members)
        self.weight = support if pooling == "log" else support.clamp(max=1)
        self.degree = add_by(self.weight, self.slot, 2 * self.members)
        if pooling != "printed":
            count = self.degree.clamp(min=1)
            self.weight = self.weight / lookup(count / count.log1p() if pooling == "log" else count, self.slot)

    def __call__(self, table: Tensor, rows: Tensor | None = None) -> Tensor:
        """The messages are `rows` [n] of a table [m, d], or else the table itself."""
        rows = torch.arange(len(table), device=table.device) if rows is None else rows
        return add_rows(table, rows, self.weight, self.slot, 2 * self.members).view(self.members, -1)


class Layer(nn.Module):
    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.own = nn.Linear(dimension, dimension, bias=False)  # W_self
        self.neighbours = nn.Linear(2 * dimension, dimension, bias=False)  # [W_out, W_in]
        self.by_edge = nn.Linear(dimension, dimension)  # W_g in three parts, and b_g
        self.by_left = nn.Linear(dimension, dimension, bias=False)
        self.by_right = nn.Linear(dimension, dimension, bias=False)

    def entities(self, entity: Tensor, edge: Tensor, target: Tensor, pool: Pool) -> Tensor:
        """Eq. 7: entity [members, d], and edge [n, d] with its target [n]."""
        return torch.tanh(self.own(entity) + self.neighbours(pool(times(edge, entity, target))))


class Encoder(nn.Module):
    def __init__(self, dimension: int, layers: int, pooling: Pooling) -> None:
        super().__init__()
        self.pooling = pooling
        self.by_type = nn.Linear(2 * dimension, dimension, bias=False)  # [W_out, W_in] of Eq. 6
        self.layers = [Layer(dimension) for _ in range(layers)]
        self.layer = nn.ModuleList(self.layers)

    def pool(self, context: Context, hidden: Tensor | None = None) -> Pool:
        return Pool(context, hidden, self.pooling)

    def beginnings(self, relations: Tensor, context: Context, pool: Pool) -> Tensor:
        """Eq. 6: u^b [members, d], from the types of each entity's edges."""
        return torch.tanh(self.by_type(pool(relations, context.relation)))

    def forward(self, entity: Tensor, relations: Tensor, context: Context, pool: Pool) -> Embeddings:
        """Eq. 7 and 8, L times, from u^b [members, d].

        An edge's embedding depends only on its relation and its ends, so it is worked out when a walk meets the
        edge. That also serves edges from before the snapshot, and self-loops.
        """
        ends: list[tuple[Tensor, Tensor]] = []
        # Until the first layer an edge is just its relation, so that layer's work on it is done once for each.
        by_relation, centred = self.layers[0].by_edge(relations), relations - 0.5

        def embed_edges(source: Tensor, relation: Tensor, target: Tensor) -> Tensor:
            """Eq. 8, with W_g in three parts: for the edge, and for each of its ends."""
            edge = None
            for layer, (left, right) in zip(self.layers, ends, strict=False):
                own = lookup(by_relation, relation) if edge is None else layer.by_edge(edge)
                update = plus_(plus_(own, left, source), right, target).sigmoid_()
                if self.pooling == "printed":
                    edge = update
                else:
                    edge = (lookup(centred, relation) if edge is None else edge - 0.5).add_(update)
            return lookup(relations, relation) if edge is None else edge

        for layer in self.layers:
            edge = embed_edges(context.source, context.relation, context.target)
            entity = layer.entities(entity, edge, context.target, pool)
            ends.append((layer.by_left(entity), layer.by_right(entity)))
        return Embeddings(entity, context.row, embed_edges)
