"""Rules as people read them."""

import json
import math
import zipfile
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.dataset import assemble
from core.errors import ChronopathError
from core.graph.clock import Clock
from core.jobs.orders import Order, prepare_update
from core.jobs.worker import work
from core.report.rule_sentences import record_words, rule_words
from core.report.rulebook import by_pattern, group_table, rules_table
from core.rules.census import Census
from core.rules.rule import wilson
from core.runs.run import Run
from core.storage import ROOT
from core.tasks.rules import listed_rules
from tests.own_data.logs import read, upload
from tests.rules.test_counting import bodies, brute_force, protocols
from tests.support import random_dataset, train


def census_of(dataset, window):
    everything = np.ones(len(dataset.facts), dtype=np.bool_)
    return Census(dataset.view_of(dataset.snapshots - 1, everything), window, dataset.starts)


def quotes(days, delay=2, noise=True):
    """Every quote is followed by an order; a pair has one quote."""
    rows = [(2 * day + each, 0, 1000 + day % 7, day) for day in days for each in range(2)]
    rows += [(s, 1, o, day + delay) for s, _, o, day in rows if day + delay <= days[-1]]
    rows += [(day % 5, 2, 999, day) for day in range(days[-1] + 1) if noise]
    names = [f"e{number}" for number in range(1007)], ["quotes", "orders", "calls"]
    return assemble("quotes", np.array(rows), *names, Clock("day"), protocol="forecast", window=5)


def order_after_quote(dataset, rules):
    ids = dataset.relations.ids
    return rules[rules.signatures().index((2 * ids["orders"], (2 * ids["quotes"],)))]


def kish(occasions):
    sizes = np.array([*Counter((x, y) for x, y, _ in occasions).values()])
    return sizes.sum() ** 2 / (sizes**2).sum()


@given(st.integers(0, 99), protocols, st.integers(0, 3), bodies, st.sampled_from([2, 4, 12]))
def test_every_figure_matches_brute_force(seed, protocol, head, body, times):
    census = census_of(random_dataset(seed, 90, 5, 2, times, protocol, cuts=(6,)), 2)
    edges, table = census.view.edges.tolist(), census.table([(body, [head])])
    every, rule = brute_force(census.view, 2, head, body), table[0]
    closed = {occasion: held for occasion, held in every.items() if occasion[2] + 2 <= times - 1}
    assert (rule.support, rule.body_support, rule.estimated) == (sum(closed.values()), len(closed), False)
    assert rule == census.rule(head, body)
    assert rule.recent == len(every) - len(closed)
    listed = census.occasions(head, body, 1000)
    assert len(listed) == (len(closed) or sum(every.values()))
    for snapshots, span in ((slice(None), range(12)), (slice(1), range(6)), (slice(1, 2), range(6, 12))):
        if held := {occasion: value for occasion, value in closed.items() if occasion[2] in span}:
            share, *interval = np.ravel(table.during(snapshots))
            assert share == pytest.approx(fmean(held.values()))
            assert interval[0] >= wilson(share, min(kish(held), kish(closed) * len(held) / len(closed)))[0] - 1e-9
            assert interval[0] <= wilson(share, len(held))[0] + 1e-9
    if closed:
        assert rule.votes.interval == pytest.approx(wilson(rule.confidence, kish(closed)))

    pairs = defaultdict(list)
    for (x, y, t1), held in closed.items():
        if t1 >= 2 or times < 5:
            pairs[x, y].append((any(edge[:3] == [x, head, y] and t1 - 2 <= edge[3] < t1 for edge in edges), held))
    assert rule.votes.pairs == len(pairs)
    if times < 5 or not pairs:
        assert rule.votes.before is rule.votes.after is None
        return
    votes = np.array([np.mean(each, axis=0) for each in pairs.values()])
    assert (rule.votes.before, rule.votes.after) == pytest.approx(votes.mean(axis=0))
    rises = np.array([*(votes[:, 1] - votes[:, 0]), 1, -1])
    assert table.least_rise[0] == pytest.approx(rises.mean() - 1.959964 * rises.std() / math.sqrt(len(rises)))


@given(st.integers(0, 99), st.integers(0, 3), bodies)
def test_an_undated_rule_is_counted_on_every_pair_and_has_no_rise(seed, head, body):
    census = census_of(random_dataset(seed, 20, 5, 2, times=1, cuts=()), 0)
    expected, rule = brute_force(census.view, 0, head, body), census.rule(head, body)
    assert (rule.support, rule.body_support, rule.votes.pairs) == (sum(expected.values()), len(expected), len(expected))
    assert (rule.votes.before, rule.votes.after, rule.recent) == (None, None, 0)


def test_each_one_hop_rule_is_listed_from_one_end_with_the_counts_of_either():
    census = census_of(random_dataset(), 4)
    rules = census.mine()
    listed = {key: rules[row] for row, key in enumerate(rules.signatures()) if len(key[1]) == 1}
    assert sorted(listed) == [(head, (step,)) for head in (0, 2, 4) for step in range(6)]
    for (head, (step,)), rule in listed.items():
        mirrored = census.rule(head ^ 1, (step ^ 1,))
        assert rule == census.rule(head, (step,)) == replace(mirrored, head=head, body=(step,))
        assert rule.votes == mirrored.votes


def test_a_sample_is_near_the_exact_count_whatever_the_order_of_calls(monkeypatch):
    dataset = random_dataset(facts=40_000, entities=200, relations=2, times=60)
    first, second = census_of(dataset, 4), census_of(dataset, 4)
    second.rule(1, (2, 2))
    sampled = first.rule(0, (1, 2))
    assert sampled.estimated and sampled == (again := second.rule(0, (1, 2))) and sampled.votes == again.votes
    monkeypatch.setattr("core.rules.census.SMALL_GRAPH", 10**9)
    exact = first.rule(0, (1, 2))
    assert not exact.estimated and sampled.votes.interval[0] < exact.confidence < sampled.votes.interval[1]
    assert (sampled.body_support, sampled.votes.pairs) == pytest.approx(
        (exact.body_support, exact.votes.pairs), rel=0.15
    )
    assert (sampled.votes.before, sampled.votes.after) == pytest.approx(
        (exact.votes.before, exact.votes.after), abs=0.02
    )


def test_a_rule_that_began_lately_is_listed_first():
    dataset = quotes(range(90, 100))
    rules = census_of(dataset, 5).mine().ordered("rise")
    assert rules[0] == order_after_quote(dataset, rules)
    assert (rules[0].support, rules[0].body_support, rules[0].recent) == (10, 10, 10)


def test_where_nothing_rises_the_surest_rule_comes_first():
    habit = [(pair, 0, 30 + pair, day) for pair in range(30) for day in range(40)]
    rare = [(pair, 1, 30 + pair, 20) for pair in range(2)]
    names = [f"e{number}" for number in range(60)], ["orders", "complains to"]
    dataset = assemble("habit", np.array(habit + rare), *names, Clock("day"), protocol="forecast", window=5)
    first = census_of(dataset, 5).mine().ordered("rise")[0]
    assert (first.head, first.body, first.confidence, first.votes.before, first.votes.after) == (0, (0,), 1, 1, 1)


def test_a_rule_with_no_closed_window_is_listed_with_no_confidence():
    dataset = quotes(range(95, 100))
    rules = census_of(dataset, 5).mine().ordered("confidence")
    rule = order_after_quote(dataset, rules)
    assert rule == rules[-1] and (rule.body_support, rule.recent) == (0, 10)
    assert json.loads(json.dumps(rule.to_json(dataset.relations), allow_nan=False))["confidence"] is None
    assert rules_table(dataset, rules).iloc[-1][["confidence", "lowest", "before"]].isna().all()
    assert group_table(dataset, rules, ["support"]).iloc[-1].isna().tolist() == [False, True]
    assert "too early" in record_words(dataset, rule, 5)


@pytest.mark.parametrize("protocol", ["completion", "forecast"])
def test_a_rule_that_always_holds_reads_one_through_snapshots_updates_and_late_facts(protocol, tmp_path):
    whole = quotes(range(70), noise=False)
    rows = [[whole.entities[s], whole.relations[r], whole.entities[o], whole.label(t)] for s, r, o, t in whole.facts]
    days = whole.facts[:, 3].tolist()
    late = [["old", "quotes", "friend", "1970-01-10"], ["old", "orders", "friend", "1970-01-11"]]

    def during(first, stop):
        return [row for row, day in zip(rows, days, strict=True) if first <= day < stop]

    run = train(read(during(0, 60), snapshots="3"), "recurrency", tmp_path / "run", protocol=protocol)
    for added in (during(60, 61), during(61, 64) + late, during(64, 70)):
        work(run, queue=False, order=Order(prepare_update(run, upload(added))))
    window = run.config.settings["window"]
    for snapshot in range(run.learned()):
        facts = run.dataset.facts[: run.dataset.ends[snapshot]]
        closed = (facts[:, 1] == run.dataset.relations.ids["quotes"]) & (facts[:, 3] + window <= facts[:, 3].max())
        rule = order_after_quote(run.dataset, listed_rules(run, snapshot))
        assert rule.support == rule.body_support == closed.sum() > 0


def test_a_stored_run_is_counted_from_its_facts_and_left_alone(tmp_path, home):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    run = Run(tmp_path / "walker")
    files = {path: path.stat().st_mtime_ns for path in run.folder.rglob("*")}
    rules, window = listed_rules(run), run.config.settings["window"]
    every = brute_force(census_of(run.dataset, window).view, window, rules[0].head, rules[0].body)
    closed = [held for (_, _, t1), held in every.items() if t1 + window <= run.dataset.facts[:, 3].max()]
    assert (rules[0].support, rules[0].body_support) == (sum(closed), len(closed))

    (kept,) = (home / "cache").iterdir()
    assert list(listed_rules(run)) == list(rules)
    kept.write_bytes(b"damaged")
    assert list(listed_rules(run)) == list(rules)
    assert files == {path: path.stat().st_mtime_ns for path in run.folder.rglob("*")}
    assert (np.diff(listed_rules(run, order="support").support) <= 0).all()
    with pytest.raises(ChronopathError, match="no order 'best'"):
        listed_rules(run, order="best")


def test_the_first_rules_of_icews14_are_no_accidents(benchmark_data):
    dataset = benchmark_data("icews14")
    rules = census_of(dataset, dataset.window).mine().ordered("rise")
    assert rule_words(dataset, rules[0].head, rules[0].body) == (
        "After X “Express intent to meet or negotiate” Y, expect that X “Make a visit” Y"
    )
    assert rules[0].votes[1:] == pytest.approx((2180, 0.05, 0.15), abs=0.005)
    assert rules.pairs[:30].min() >= 20
    assert min(rules.pairs[rows[0]] for rows in list(by_pattern(rules).values())[:30]) >= 20
