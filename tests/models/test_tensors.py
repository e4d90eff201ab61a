"""The CPU's loops against the plain forms that a GPU runs, and the GPU's path on a device that holds no values."""

from contextlib import contextmanager
from dataclasses import fields, replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.graph.facts import as_queries
from core.models import tensors
from core.models.adam import Adam
from core.models.pathsum.network import as_input
from core.models.threads import ahead
from core.tasks.ranking.teaching import make_lesson
from tests.models.test_contract import assert_same, create, dense, fit
from tests.support import random_dataset

META = torch.device("meta")
OPERATIONS = {
    "lookup": lambda values, table, rows: tensors.lookup(table, rows) * values[:, None],
    "plus": lambda values, table, rows: tensors.plus_(values * 1, table, rows[:, 0]),
    "times": lambda values, table, rows: tensors.times(values, table, rows[:, 0]),
    "rectified dot": lambda values, table, rows: tensors.rectified_dot(values, table[3]),
    "dots": tensors.dots,
    "add rows": lambda values, table, rows: (
        tensors.add_rows(table, rows[:, 0], rows[:, 1] % 3 / 2, rows[:, 2] % 4, 5) + values.sum()
    ),
}


@contextmanager
def as_on_a_gpu():
    with patch.object(torch.Tensor, "is_cpu", False):
        yield


@pytest.mark.parametrize("name", OPERATIONS)
@given(st.integers(0, 99), st.integers(0, 30), st.sampled_from([1, 5, 32, 100]))
def test_a_loop_and_its_gradients_match_the_plain_form(name, seed, size, width):
    random = torch.Generator().manual_seed(seed)
    inputs = [torch.randn(rows, width, generator=random, requires_grad=True) for rows in (size, 70)]
    rows = torch.randint(70, (size, 3), generator=random)
    fused = OPERATIONS[name](*inputs, rows)
    with as_on_a_gpu():
        plain = OPERATIONS[name](*inputs, rows)
    gradient = torch.randn(plain.shape, generator=random).relu()
    ours, theirs = ((each, *torch.autograd.grad(each, inputs, gradient)) for each in (fused, plain))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["walker", "walker-deep", "l-titer", "l-mbe", "l-tgap", "pathsum"])
def test_the_forms_that_a_gpu_runs_give_the_same_scores(name):
    dataset = random_dataset()
    model, view = fit(create(name, beam=1000, hops=2), dataset), dataset.view(1)
    expected = dense(model, view, queries := as_queries(view.edges[::15]))
    with as_on_a_gpu():
        assert_same(dense(model, view, queries), expected)


def test_a_walk_its_update_and_the_search_never_read_a_value_back():
    """A `meta` tensor raises an error wherever a GPU would have to wait for the host."""
    lesson = make_lesson(random_dataset(), 0, 4, seed=0)
    model, view = create("walker", rule_reward=False), lesson.view
    model.grow(view)
    context = model.context(view, view.start)
    moved = {f.name: v.to(META) for f in fields(context) if isinstance(v := getattr(context, f.name), torch.Tensor)}
    context, model.device = replace(context, **moved), META
    loss, *_ = model.to(META).reinforce(lesson, context, lesson.targets[:9], None)
    loss.backward()
    assert model.relations.grad.is_meta
    with torch.no_grad():
        hops = list(model.search(view, model.embed(view, context), as_queries(view.edges[:9])))
    assert hops[-1][1].shape == (9, model.settings.beam)


def test_an_update_of_pathsum_never_reads_a_value_back():
    model, view = create("pathsum"), random_dataset().view(0)
    model.grow(view)
    found = model._gatherer(view).gather(as_queries(view.edges[:9]), np.arange(9))
    model.device = META
    inputs, present = as_input(found, META), model.tensor(found.candidate >= 0)
    model.to(META)._loss(inputs, present, present).backward()
    assert model.network.asked.grad.is_meta


@pytest.mark.parametrize("name", ["walker", "pathsum"])
def test_threads_share_out_a_batch_without_changing_its_scores(name):
    dataset, before = random_dataset(), torch.get_num_threads()
    model, view = fit(create(name), dataset), dataset.view(1)
    queries, scores = np.tile(as_queries(view.edges), (3, 1)), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            scores.append(dense(model, view, queries))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert_same(*scores)


def test_results_made_ahead_keep_their_order_and_their_errors():
    assert list(ahead(abs, range(0, -20, -1), 3)) == list(range(20))
    with pytest.raises(ZeroDivisionError):
        list(ahead(lambda number: 1 / number, [2, 1, 0], 2))


@pytest.mark.parametrize("decay", [0.0, 0.05])
def test_adam_takes_the_steps_of_torchs_own(decay):
    ours, theirs, unused = (torch.linspace(-1, 1, 6).requires_grad_() for _ in range(3))
    optimiser, reference = (
        Adam([ours, unused], 0.2, 0.99, decay),
        torch.optim.AdamW([theirs], 0.1, (0.9, 0.99), 1e-8, decay),
    )
    for _ in range(5):
        (ours.cos() + theirs.cos()).sum().backward()
        optimiser.step(0.5)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours, theirs)
    assert ours.grad is None and unused[0] == -1
