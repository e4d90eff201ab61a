"""Eq. 2 and 3: the memory of a walk, and the choice of its next step."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..tensors import dots, lookup

_FORBIDDEN = 1e9  # finite, so that 0 * log 0 stays 0


class Memory(NamedTuple):
    hidden: Tensor  # h_m [S, 2d]
    cell: Tensor


class Candidates(NamedTuple):
    """Each state's actions [S, K], as rows of three tables of embeddings [rows, d]."""

    entities: Tensor
    entity: Tensor
    edges: Tensor
    edge: Tensor
    times: Tensor
    time: Tensor
    allowed: Tensor

    def chosen(self, place: Tensor) -> Tensor:
        """[u_e, u_g, τ] as [n, 3d], for places [n] in the flattened [S, K]."""
        pairs = ((self.entities, self.entity), (self.edges, self.edge), (self.times, self.time))
        return torch.cat([lookup(table, lookup(rows.view(-1), place)) for table, rows in pairs], dim=1)


class Policy(nn.Module):
    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.dimension = dimension
        self.lstm = nn.LSTMCell(3 * dimension, 2 * dimension)
        self.to_query = nn.Linear(5 * dimension, 2 * dimension)  # W_q
        self.to_wanted = nn.Linear(2 * dimension, 4 * dimension)  # [W_e; W_g]
        self.mix_action = nn.Parameter(torch.zeros(3, dimension))  # W_λ, the part that reads the action
        self.mix_state = nn.Linear(5 * dimension, 1)  # and the part that reads the state

    def remember(self, step: Tensor, memory: Memory | None = None, parent: Tensor | None = None) -> Memory:
        """Eq. 2: step [S, 3d] is [u_e, u_g, τ]. In a beam, step s continues the memory of `parent[s]`."""
        lstm = self.lstm
        gates = torch.addmm(lstm.bias_ih + lstm.bias_hh, step, lstm.weight_ih.T)
        if memory is not None:
            carried, cell = memory.hidden @ lstm.weight_hh.T, memory.cell  # once for each parent
            if parent is not None:
                carried, cell = lookup(carried, parent), lookup(cell, parent)
            gates += carried
        # tanh x = 2 sigmoid(2x) - 1, so one pass over contiguous memory serves all four gates.
        gates[:, 4 * self.dimension : 6 * self.dimension] *= 2
        enter, keep, content, show = gates.sigmoid_().chunk(4, dim=1)
        written = enter * (2 * content - 1)
        cell = written if memory is None else torch.addcmul(written, keep, cell)
        return Memory(show * cell.tanh(), cell)

    def forward(
        self, query: Tensor, memory: Memory, actions: Candidates, rest: Tensor | float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """Eq. 3: query [S, 3d] is [u_eq, u_rq, τ_0]. `rest` [S] is added to the score of waiting.

        Returns log π and λ, both [S, K].
        """
        state = torch.cat([query, memory.hidden], dim=1)
        entity, entity_time, edge, edge_time = self.to_wanted(self.to_query(state).relu()).chunk(4, dim=1)
        by_entity = dots(entity, actions.entities, actions.entity) + dots(entity_time, actions.times, actions.time)
        by_edge = dots(edge, actions.edges, actions.edge) + dots(edge_time, actions.times, actions.time)
        # λ is linear inside its sigmoid, so each embedding's part is computed once and looked up.
        mix = torch.sigmoid(
            lookup(actions.entities @ self.mix_action[0], actions.entity)
            + lookup(actions.edges @ self.mix_action[1], actions.edge)
            + lookup(actions.times @ self.mix_action[2], actions.time)
            + self.mix_state(state)
        )
        score = torch.lerp(by_edge, by_entity, mix)
        score[:, 0] += rest
        return score.add(~actions.allowed, alpha=-_FORBIDDEN).log_softmax(dim=1), mix
