"""The CPU's loops for this package's operations, with their gradients. They know nothing of any model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from ...graph.facts import Ints, Singles
from ...graph.kernel import arithmetic


def run(operation: type[Function], *arguments: Tensor | int) -> Tensor:
    result: Tensor = operation.apply(*arguments)
    return result


def _filled_by(loop: Callable[..., None], *tensors: Tensor) -> Tensor:
    """Run a loop that writes its last argument, which must be contiguous, and return that."""
    loop(*[each.contiguous().numpy() for each in tensors[:-1]], tensors[-1].numpy())
    return tensors[-1]


def _into_table(gradient: Tensor, rows: Tensor, size: int) -> Tensor:
    """The gradient [size, d] of a table, from that [n, d] of its `rows`."""
    return _filled_by(_add_to, gradient, rows, gradient.new_zeros(size, gradient.shape[1]))


class Lookup(Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor) -> Tensor:
        ctx.where = rows, len(table)
        return table.index_select(0, rows)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _into_table(gradient, *ctx.where), None


class Plus(Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        ctx.where = rows, len(table)
        ctx.mark_dirty(values)
        return _filled_by(_add_from, table, rows, values)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        return gradient, _into_table(gradient, *ctx.where), None


class Product(Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(values, table, rows)
        return _filled_by(_products, values, table, rows, values.new_empty(values.shape))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        values, table, rows = ctx.saved_tensors
        by_values, by_table = values.new_empty(values.shape), table.new_zeros(table.shape)
        _filled_by(_product_gradients, gradient, values, table, rows, by_table, by_values)
        return by_values, by_table, None


class RectifiedDot(Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, vector: Tensor) -> Tensor:
        ctx.save_for_backward(values, vector)
        return _filled_by(_rectified_dot, values, vector, values.new_empty(len(values)))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        values, vector = ctx.saved_tensors
        by_values, by_vector = values.new_empty(values.shape), torch.zeros_like(vector)
        _filled_by(_rectified_gradients, gradient, values, vector, by_vector, by_values)
        return by_values, by_vector


class Dots(Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(vectors, table, rows)
        return _filled_by(_dots, vectors, table, rows, vectors.new_empty(rows.shape))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        vectors, table, rows = ctx.saved_tensors
        state = torch.arange(len(rows), device=rows.device)[:, None].expand_as(rows).reshape(-1)
        rows, gradient = rows.reshape(-1), gradient.reshape(-1)
        by_vectors = _filled_by(_add_rows, table, rows, gradient, state, vectors.new_zeros(vectors.shape))
        return by_vectors, _filled_by(_add_rows, vectors, state, gradient, rows, table.new_zeros(table.shape)), None


class AddRows(Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor, weight: Tensor, owner: Tensor, owners: int) -> Tensor:
        ctx.transposed = owner, weight, rows, len(table)
        return _filled_by(_add_rows, table, rows, weight, owner, table.new_zeros(owners, table.shape[1]))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None, None]:
        return run(AddRows, gradient, *ctx.transposed), None, None, None, None


# Unsigned indexes spare numba the test for negative ones, which would keep it from using vector registers.


@arithmetic
def _add_rows(table: Singles, rows: Ints, weight: Singles, owner: Ints, out: Singles) -> None:
    for item in range(len(rows)):
        row, to, share = np.uint64(rows[item]), np.uint64(owner[item]), weight[item]
        if share != 0:  # padding has no gradient
            for k in range(np.uint64(table.shape[1])):
                out[to, k] += share * table[row, k]


@arithmetic
def _add_from(table: Singles, rows: Ints, out: Singles) -> None:
    for item in range(len(rows)):
        row = np.uint64(rows[item])
        for k in range(np.uint64(table.shape[1])):
            out[item, k] += table[row, k]


@arithmetic
def _add_to(values: Singles, owner: Ints, out: Singles) -> None:
    for item in range(len(owner)):
        to = np.uint64(owner[item])
        for k in range(np.uint64(values.shape[1])):
            out[to, k] += values[item, k]


@arithmetic
def _products(values: Singles, table: Singles, rows: Ints, out: Singles) -> None:
    for item in range(len(rows)):
        row = np.uint64(rows[item])
        for k in range(np.uint64(table.shape[1])):
            out[item, k] = values[item, k] * table[row, k]


@arithmetic
def _product_gradients(
    gradient: Singles, values: Singles, table: Singles, rows: Ints, by_table: Singles, out: Singles
) -> None:
    for item in range(len(rows)):
        row = np.uint64(rows[item])
        for k in range(np.uint64(table.shape[1])):
            out[item, k] = gradient[item, k] * table[row, k]
        for k in range(np.uint64(table.shape[1])):
            by_table[row, k] += gradient[item, k] * values[item, k]


@arithmetic
def _rectified_dot(values: Singles, vector: Singles, out: Singles) -> None:
    for item in range(len(values)):
        total = np.float32(0)
        for k in range(np.uint64(len(vector))):
            total += values[item, k] * np.float32(values[item, k] > 0) * vector[k]
        out[item] = total


@arithmetic
def _rectified_gradients(gradient: Singles, values: Singles, vector: Singles, by_vector: Singles, out: Singles) -> None:
    for item in range(len(values)):
        whole = gradient[item]
        for k in range(np.uint64(len(vector))):
            passed = whole * np.float32(values[item, k] > 0)
            out[item, k] = passed * vector[k]
            by_vector[k] += passed * values[item, k]


@arithmetic
def _dots(vectors: Singles, table: Singles, rows: Ints, out: Singles) -> None:
    for state in range(len(rows)):
        for column in range(rows.shape[1]):
            row, total = np.uint64(rows[state, column]), np.float32(0)
            for k in range(np.uint64(table.shape[1])):
                total += vectors[state, k] * table[row, k]
            out[state, column] = total
