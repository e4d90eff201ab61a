"""Eq. 2 and 3: the memory of a walk, and the choice of its next step."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..tensors import dots, lookup, plus_, without_faint_gradients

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


class PolicyNetwork(nn.Module):
    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.steepness = nn.Buffer(torch.tensor([1.0, 1, 2, 1]).repeat_interleave(2 * dimension), persistent=False)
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
            if parent is None:
                gates += carried
            else:
                gates, cell = plus_(gates, carried, parent), lookup(cell, parent)
        # tanh x = 2 sigmoid(2x) - 1, so one pass over contiguous memory serves all four gates.
        enter, keep, content, show = without_faint_gradients(gates.mul_(self.steepness)).sigmoid_().chunk(4, dim=1)
        written = enter * (2 * content - 1)
        cell = written if memory is None else torch.addcmul(written, keep, cell)
        return Memory(show * cell.tanh(), cell)

    def read(self, query: Tensor) -> Tensor:
        """What W_q and W_λ make [B, 2d + 1] of [u_eq, u_rq, τ_0] as [B, 3d]. It is the same at every step."""
        bias = torch.cat([self.to_query.bias, self.mix_state.bias])
        return torch.addmm(bias, query, self._on_state()[:, : query.shape[1]].T)

    def _on_state(self) -> Tensor:
        return torch.cat([self.to_query.weight, self.mix_state.weight])

    def forward(
        self, query: Tensor, memory: Memory, actions: Candidates, rest: Tensor | float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """Eq. 3: query [S, 2d + 1] is from `read`. `rest` [S] is added to the score of waiting.

        Returns log π and λ, both [S, K].
        """
        state = torch.addmm(query, memory.hidden, self._on_state()[:, -memory.hidden.shape[1] :].T)
        wanted, state_mix = state.split([memory.hidden.shape[1], 1], dim=1)
        entity, entity_time, edge, edge_time = self.to_wanted(wanted.relu()).chunk(4, dim=1)
        by_entity = dots(entity, actions.entities, actions.entity) + dots(entity_time, actions.times, actions.time)
        by_edge = dots(edge, actions.edges, actions.edge) + dots(edge_time, actions.times, actions.time)
        # λ is linear inside its sigmoid, so each embedding's part is computed once and looked up.
        mix = (
            lookup(actions.entities @ self.mix_action[0], actions.entity)
            + lookup(actions.edges @ self.mix_action[1], actions.edge)
            + lookup(actions.times @ self.mix_action[2], actions.time)
            + state_mix
        )
        mix = without_faint_gradients(mix).sigmoid()
        score = torch.lerp(without_faint_gradients(by_edge), without_faint_gradients(by_entity), mix)
        score[:, 0] += rest
        return score.add(~actions.allowed, alpha=-_FORBIDDEN).log_softmax(dim=1), mix
