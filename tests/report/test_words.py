import pytest

from core.graph.facts import Edge, Query
from core.report.rule_sentences import rule_words
from core.report.words import chain_words, percent, question


def test_an_inverse_edge_reads_as_the_fact_that_it_is(demo):
    raids, day = 2 * demo.relations.ids["raids"], demo.clock.parse("2030-02-03")
    a, b = demo.entities[:2]
    assert chain_words(demo, [Edge(0, raids, 1, day)]) == f"{a} raids {b} (2030-02-03)"
    assert chain_words(demo, [Edge(0, raids + 1, 1, day)]) == f"{b} raids {a} (2030-02-03)"
    assert question(demo, Query(0, raids, day)) == f"{a} raids whom? (2030-02-03)"
    assert question(demo, Query(0, raids + 1, day)) == f"Who raids {a}? (2030-02-03)"


def test_a_rule_reads_in_time_order_and_the_same_from_either_end(demo):
    boycotts, vows, raids = (2 * demo.relations.ids[name] for name in ("boycotts", "vows to defend", "raids"))
    words = "After Y raids A, then X vows to defend A, expect that X boycotts Y"
    assert rule_words(demo, boycotts, (vows, raids + 1)) == words
    assert rule_words(demo, boycotts + 1, (raids,)) == rule_words(demo, boycotts, (raids + 1,))


@pytest.mark.parametrize(
    ("share", "words"), [(0, "0%"), (1e-6, "<0.1%"), (0.054, "5.4%"), (0.996, "99.6%"), (1, "100%")]
)
def test_percent(share, words):
    assert percent(share) == words
