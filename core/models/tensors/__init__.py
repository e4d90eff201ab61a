"""Tensor operations that models share. None makes a GPU wait for the host.

Most gather many rows of a table, only to combine them with something else. Each is defined here by its plain
form, which a GPU has the bandwidth for. A CPU is several times faster with the loops in `fused`, which never
build the gathered array. Values are [n, d] in single precision, a table is [m, d], and rows are [n].
"""

import torch
from torch import Tensor

from . import fused

_SMALL_TABLE = 64
_NEGLIGIBLE = 1e-15


def lookup(table: Tensor, rows: Tensor) -> Tensor:
    """table[rows], for a table and rows of any shape."""
    if table.is_cpu and table.requires_grad and table.ndim == 2:
        found = fused.run(fused.Lookup, table, rows.reshape(-1))
    else:
        found = table.index_select(0, rows.reshape(-1))
    return found if rows.ndim == 1 else found.view(*rows.shape, *table.shape[1:])


def plus_(values: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """values + table[rows], in place."""
    return fused.run(fused.Plus, values, table, rows) if table.is_cpu else values.add_(table[rows])


def times(values: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """values ⊙ table[rows]."""
    return fused.run(fused.Product, values, table, rows) if table.is_cpu else values * table[rows]


def rectified_dot(values: Tensor, vector: Tensor) -> Tensor:
    """ReLU(values) · vector [d], as [n]."""
    return fused.run(fused.RectifiedDot, values, vector) if values.is_cpu else values.relu() @ vector


def dots(vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """<vectors[s], table[rows[s, k]]> as [S, K], for vectors [S, d] and rows [S, K]."""
    if len(table) <= _SMALL_TABLE:
        return (vectors @ table.T).gather(1, rows)
    return fused.run(fused.Dots, vectors, table, rows) if table.is_cpu else (table[rows] @ vectors[..., None])[..., 0]


def add_rows(table: Tensor, rows: Tensor, weight: Tensor, owner: Tensor, owners: int) -> Tensor:
    """Sums [owners, d] of weight · table[rows] by owner [n]. The weights [n] are constants."""
    if table.is_cpu:
        return fused.run(fused.AddRows, table, rows, weight, owner, owners)
    return add_by(table[rows] * weight[:, None], owner, owners)


def add_by(values: Tensor, owner: Tensor, owners: int) -> Tensor:
    """Sums [owners, ...] of values [n, ...] by owner [n]."""
    return values.new_zeros(owners, *values.shape[1:]).index_add_(0, owner, values)


def compact(ids: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """The distinct ids, and each id's place among them: `unique` without its sort.

    A GPU cannot say how many there are without a wait, so there they are padded with zeros to the most possible.
    """
    present = torch.zeros(limit, dtype=torch.bool, device=ids.device).index_fill_(0, ids.reshape(-1), True)
    if not ids.is_cpu:
        distinct = present.nonzero_static(size=min(limit, ids.numel()))[:, 0].clamp(min=0)
        return distinct, lookup(present.cumsum(dim=0) - 1, ids)
    distinct = present.nonzero()[:, 0]
    place = ids.new_empty(limit).index_copy_(0, distinct, torch.arange(len(distinct), device=ids.device))
    return distinct, lookup(place, ids)


def without_faint_gradients(values: Tensor) -> Tensor:
    """The same values, whose negligible gradients become 0.

    Further back they would turn into subnormal numbers, on which a CPU is many times slower.
    """
    if values.requires_grad:
        values.register_hook(lambda gradient: gradient.hardshrink(_NEGLIGIBLE))
    return values
