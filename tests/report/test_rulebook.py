import numpy as np
import pytest

from core.report import rulebook
from core.report.pictures.rules import Leads
from core.rules.listing import RuleList
from tests.rules.test_census import census_of


@pytest.fixture(scope="module")
def rules(demo):
    return census_of(demo, demo.window).mine().ordered("rise")


def test_filters_keep_exactly_the_rules_that_pass(rules, demo):
    head = demo.relations.ids["boycotts"]
    kept = rulebook.filter_rules(rules, head, [1, 2], support=3, confidence=0.02)
    wanted = [
        rule
        for rule in rules
        if rule.head // 2 == head and len(rule.body) <= 2 and rule.support >= 3 and rule.confidence >= 0.02
    ]
    assert wanted
    assert list(kept) == wanted


def test_rules_that_share_a_body_say_it_once(rules, demo):
    groups = rulebook.by_pattern(rules)
    assert sorted(row for rows in groups.values() for row in rows) == list(range(len(rules)))
    for rows in groups.values():
        sentences = rulebook.rules_table(demo, group := rules.select(np.array(rows)))["rule"]
        patterns, conclusions = zip(*(each.split(", expect that ") for each in sentences), strict=True)
        assert len(set(patterns)) == 1
        shown = [each.partition("\n")[0] for each in rulebook.group_table(demo, group, [])["rule"]]
        assert shown == [sentences[0], *(f"{rulebook.INDENT}and that {each}" for each in conclusions[1:])]
    assert max(map(len, groups.values())) > 1


def test_a_sure_change_outranks_a_larger_one_that_may_be_chance(demo):
    """The first has few occasions, and the last has few pairs."""
    confirmed = np.array([[2, 0], [80, 40], [10, 60], [100, 0]])
    examined, crowding = np.array([[2, 2], *[[100, 100]] * 3]), np.array([*[[1, 1, 1]] * 3, [50, 50, 100]])
    counts = np.array([0, 2, 4, 8]), np.full((4, 1), 6), confirmed, examined, np.ones(4), np.zeros((4, 2)), crowding
    rules = RuleList(*counts, *np.ones((5, 4)))
    moved, table = rulebook.movers(demo, rules, 1)
    assert moved.head.tolist() == [2, 4]
    assert table[["moved", "earlier", "later"]].to_numpy().tolist() == [["▼ fell", 0.8, 0.4], ["▲ rose", 0.1, 0.6]]
    assert rulebook.drift_table(rules, 1)["confidence"].tolist() == [0.8, 0.4]


@pytest.mark.parametrize("protocol", ["completion", "forecast"])
def test_planted_rules_come_first_and_read_as_they_were_planted(demo, protocol):
    census = census_of(demo.under(protocol), demo.window)
    planted, table = rulebook.planted_table(demo, census)
    assert table["planted"].tolist() == [0.9, 0.8, 0.9, 0.2, 0.85, 0.8]
    assert table["mined"].tolist() == pytest.approx(table["planted"].tolist(), abs=0.06)
    assert set(census.mine().ordered("rise").signatures()[:5]) == set(planted.signatures())


def test_expanding_reaches_every_relation_that_one_is_linked_to(rules, demo):
    leads, relation = Leads(demo, rules), demo.relations.ids["boycotts"]
    picture = leads.best(rules.signatures()[0])
    assert [rules[link.pick["row"]] for link in picture.links if link.lit] == [rules[0]]
    shown = {relation}
    while links := (more := leads.expand(relation, shown, None)).links:
        shown |= {node.id for node in more.nodes}
        for link in links:
            rule = rules[link.pick["row"]]
            assert link.target == rule.head // 2 and link.source in [step // 2 for step in rule.body]
    ends = [{rule.head // 2, step // 2} for rule in rules for step in rule.body]
    assert shown == set().union(*(each for each in ends if relation in each))
