from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import ChronopathError
from core.graph.clock import Clock
from core.graph.facts import Edge, Fact, as_edges
from core.graph.index import span
from core.graph.names import Names, groups_of
from tests.support import random_dataset


def test_a_fact_gives_an_edge_each_way():
    edges = as_edges(np.array([[4, 3, 9, 7]]))
    assert edges.tolist() == [[4, 6, 9, 7], [9, 7, 4, 7]]
    assert [Edge(*edge).fact for edge in edges] == [Fact(4, 3, 9, 7)] * 2


@given(st.integers(0, 5), st.integers(0, 19), st.integers(0, 19), st.integers(-2, 31), st.integers(0, 12))
def test_a_span_is_what_filtering_finds(seed, source, target, first, length):
    view = random_dataset(seed, facts=1500).view(1)
    found = view.by_pair.edge[slice(*span(view.by_pair, source, target, first, first + length))]
    edges = view.edges
    wanted = (
        (edges[:, 0] == source) & (edges[:, 2] == target) & (edges[:, 3] >= first) & (edges[:, 3] <= first + length)
    )
    assert found.tolist() == np.flatnonzero(wanted).tolist()


def test_a_what_if_leaves_the_view_alone_and_stays_in_time_order():
    view = random_dataset().view(1)
    before, gone, new = view.facts.copy(), Fact(*view.facts[5].tolist()), Fact(0, 0, 0, -3)
    edited = view.edited([gone], [new, new])
    assert (view.facts == before).all()
    assert len(edited.facts) == len(before)
    assert edited.row_of(gone) is None
    assert edited.row_of(new) == 0


facts = st.builds(Fact, st.integers(0, 5), st.integers(0, 2), st.integers(0, 5), st.integers(-1, 4))


@given(st.lists(st.integers(0, 39), max_size=5), st.lists(facts, max_size=5))
def test_a_patched_index_is_the_one_that_sorting_gives(rows, added):
    view = random_dataset(facts=150, entities=6, times=4).view(0)
    edited = view.edited([Fact(*view.facts[row].tolist()) for row in rows], added)
    for columns in [("source",), ("relation", "source"), ("source", "target group"), ("source group", "target")]:
        for patched, sorted_ in zip(edited.index(*columns), replace(edited).index(*columns), strict=True):
            assert (patched.dtype, patched.tolist()) == (sorted_.dtype, sorted_.tolist())


@pytest.mark.parametrize(
    ("unit", "label"),
    [("day", "1969-07-20"), ("month", "2014-12"), ("hour", "2014-12-25T09:00"), ("year", 1830), ("step", -4)],
)
def test_a_label_reads_back(unit, label):
    assert Clock(unit).label(Clock(unit).parse(label)) == label


@pytest.mark.parametrize("text", ["12/01/2014", "2014-13-01", "NaT", ""])
def test_an_unreadable_date_names_the_form(text):
    with pytest.raises(ChronopathError, match="YYYY-MM-DD"):
        Clock("day").parse(text)


def test_names_forgive_case_and_spelling():
    names = Names(["South Sudan", "Sudan", "Police (Sudan)", "Ethiopia"])
    assert names.search("sudan")[0] == 1
    assert names.search("etiopia") == [3]
    assert names.find("south_sudan", "entity") == 0
    with pytest.raises(ChronopathError, match="Did you mean 'Ethiopia'"):
        names.find("Etiopia", "entity")


def test_groups_and_roles_come_from_names_and_never_change():
    names = ["Police (Nigeria)", "Kenya", "Nigeria", "Police (Kenya)"]
    assert groups_of(names).group.tolist() == [0, 1, 0, 1]
    assert groups_of(names).role.tolist() == [1, 0, 0, 1]
    assert groups_of(names[:2]).group.tolist() == [0, 1]
