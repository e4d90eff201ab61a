"""Eq. 1: where a walk may go next."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...graph.index import MAX_TIME, TIME_BITS
from ...graph.view import View
from ..tensors import lookup

# Rows of the relation table: two special relations, then the directed ones.
START, WAIT, FIRST_RELATION = range(3)
NO_FACT = -2  # a self-loop's is -1
GAP_ROWS = 64


def gap_rows(gap: Tensor, longest: int) -> Tensor:
    """Rows of a table of GAP_ROWS time embeddings, which short gaps share more finely."""
    return (gap / longest).clamp_(0, 1).sqrt_().mul_(GAP_ROWS - 1).ceil_().long()


class Actions(NamedTuple):
    """[S, 1 + K] for S states. Column 0 waits; the others are edges, the latest first."""

    move: Tensor  # rows of Moves
    time: Tensor  # where the move leaves the walk in time
    allowed: Tensor


class Moves:
    """A view's edges in order of (source, time), then a self-loop for each entity."""

    def __init__(self, view: View, device: torch.device) -> None:
        index, loops = view.by_source, np.arange(view.entities)
        source = np.repeat(loops, np.diff(index.offsets))

        def column(of_edges: np.typing.ArrayLike, of_loops: np.typing.ArrayLike) -> Tensor:
            whole = np.concatenate([of_edges, np.broadcast_to(of_loops, loops.shape)], dtype=np.int64)
            return torch.from_numpy(whole).to(device)

        self.key = torch.from_numpy((source << TIME_BITS) + index.key).to(device)
        self.source = column(source, loops)
        self.relation = column(index.relation + FIRST_RELATION, WAIT)
        self.target = column(index.target, loops)
        self.time = column(index.key - MAX_TIME - 1, 0)
        self.edge = column(index.edge, -1)
        self.fact = self.edge >> 1

    def offered(
        self, entity: Tensor, time: Tensor, horizon: Tensor, window: int, most: int, *barred: Tensor
    ) -> Actions:
        """Eq. 1 for states [S]: the `most` recent edges within `window` before `time`, up to the query's horizon.

        Each of `barred` [S] is a fact that must not be crossed, in either direction.
        """
        base = (entity << TIME_BITS) + MAX_TIME + 1
        first = torch.searchsorted(self.key, base + (time - window).clamp(min=-MAX_TIME - 1))
        stop = torch.searchsorted(self.key, base + torch.minimum(time, horizon), right=True)
        if entity.is_cpu:  # a sparse graph needs far fewer columns, but a GPU would have to stop and say so
            most = int((stop - first).max().clamp(0, most))
        move = stop[:, None] - torch.arange(1 + most, device=entity.device)
        allowed = move >= first[:, None]
        allowed[:, 0] = True
        # Padding repeats a real move, so that it brings in no further edge to embed.
        move = torch.maximum(move, first[:, None])
        move[:, 0] = len(self.key) + entity
        fact = lookup(self.fact, move)
        for each in barred:
            allowed &= fact != each[:, None]
        arrival = lookup(self.time, move)
        arrival[:, 0] = time
        return Actions(move, arrival, allowed)
