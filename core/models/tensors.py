"""Tensor operations that models share."""

import warnings
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta state")
_SMALL_TABLE = 256


def lookup(table: Tensor, rows: Tensor) -> Tensor:
    """table[rows], by the kernel that is fastest in both passes."""
    return table.index_select(0, rows.reshape(-1)).view(*rows.shape, *table.shape[1:])


def add_by(values: Tensor, owner: Tensor, owners: int) -> Tensor:
    """Sums [owners, ...] of values [n, ...] by owner [n]."""
    return values.new_zeros(owners, *values.shape[1:]).index_add_(0, owner, values)


def compact(ids: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """The distinct ids, and each id's place among them: `unique` without its sort."""
    present = torch.zeros(limit, dtype=torch.bool, device=ids.device).index_fill_(0, ids.reshape(-1), True)
    distinct = present.nonzero()[:, 0]
    place = ids.new_empty(limit).index_copy_(0, distinct, torch.arange(len(distinct), device=ids.device))
    return distinct, lookup(place, ids)


def dots(vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """<vectors[s], table[rows[s, k]]> as [S, K], for vectors [S, d], table [n, d] and rows [S, K]."""
    if len(table) <= max(_SMALL_TABLE, rows.shape[1]):
        return (vectors @ table.T).gather(1, rows)
    if table.is_cuda:  # cuSPARSE asks for sorted rows, and a GPU has the bandwidth for the plain form
        return (lookup(table, rows) @ vectors[:, :, None])[:, :, 0]
    result: Tensor = _SampledDots.apply(vectors.contiguous(), table, rows)  # type: ignore[no-untyped-call]
    return result


class _SampledDots(torch.autograd.Function):
    """Three times as fast as gathering [S, K, d] first."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(vectors, table, rows)
        offsets = torch.arange(len(rows) + 1, device=rows.device) * rows.shape[1]
        pattern = torch.sparse_csr_tensor(
            offsets,
            rows.reshape(-1),
            vectors.new_zeros(rows.numel()),
            (len(rows), len(table)),
            device=rows.device,
            check_invariants=False,
        )
        sampled: Tensor = torch.sparse.sampled_addmm(pattern, vectors, table.T, beta=0).values()
        return sampled.view(rows.shape).clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        vectors, table, rows = ctx.saved_tensors
        by_vector = embedding_bag(rows, table.detach(), per_sample_weights=gradient, mode="sum")
        used = gradient.reshape(-1).nonzero()[:, 0]  # padding has no gradient
        shares = lookup(vectors, used // rows.shape[1]).mul_(lookup(gradient.reshape(-1, 1), used))
        return by_vector, add_by(shares, lookup(rows.reshape(-1), used), len(table)), None
