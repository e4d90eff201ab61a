import numpy as np

from core.insight import rulebook
from core.rules.rule import RuleTable
from core.runs.run import rule_counter


def test_filters_keep_exactly_the_rules_that_pass(trained, demo):
    rules, head = trained("baseline").rules(), demo.relations.ids["boycotts"]
    kept = rulebook.filter_rules(rules, head, [1, 2], support=3, confidence=0.02)
    wanted = [
        rule
        for rule in map(rules.__getitem__, range(len(rules)))
        if rule.head // 2 == head and len(rule.body) <= 2 and rule.support >= 3 and rule.confidence >= 0.02
        if len(rule.body) == 2 or rule.head % 2 == 0
    ]
    assert wanted
    assert rulebook.signatures(kept) == [(rule.head, rule.body) for rule in wanted]


def test_a_sure_change_outranks_a_larger_one_that_may_be_chance(demo):
    confirmed, examined = np.array([[[2, 0], [80, 40], [10, 60]], [[2, 2], [100, 100], [100, 100]]])
    rules = RuleTable(np.array([0, 2, 4]), np.array([[6], [6], [6]]), confirmed, examined, np.ones(3))
    moved, table = rulebook.movers(demo, rules)
    assert moved.head.tolist() == [2, 4]
    assert table[["moved", "earlier", "later"]].to_numpy().tolist() == [["▼ fell", 0.8, 0.4], ["▲ rose", 0.1, 0.6]]
    assert rulebook.drift_table(rules, 1)["confidence"].tolist() == [0.8, 0.4]


def test_mined_confidences_are_those_to_be_expected_of_the_planted_rules(demo):
    for dataset in (demo, demo.under("forecast")):
        _, table = rulebook.planted_table(dataset, rule_counter(dataset, 5, dataset.window))
        assert np.abs(table["mined"] - table["expected"]).max() < 0.12
