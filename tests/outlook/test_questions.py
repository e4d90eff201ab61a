from dataclasses import replace

import numpy as np
import pytest

from core.errors import ChronopathError
from core.graph.facts import Fact
from core.models.rates import model
from core.models.rates.tally import LIFETIMES, Tally
from core.tasks.outlook.asking import closed_outlook
from core.tasks.outlook.outlook import Outlook, follow_up
from tests.outlook.worlds import small_world


@pytest.fixture(scope="module")
def outlook():
    dataset, fitted = small_world()
    return Outlook(fitted, dataset)


def facts_of(dataset):
    return [Fact(*row) for row in dataset.facts.tolist()]


def test_a_tally_reads_as_the_facts_up_to_each_origin_would_count():
    facts = small_world()[0].facts
    tally = Tally(facts, facts[:, 0], 20, facts[:, 1], tick=2.0)
    asked = np.random.default_rng(0).integers([20, 4, 35], size=(200, 3))
    for (subject, relation, origin), reading in zip(asked, tally.at(*asked.T), strict=True):
        ages = (origin - facts[(facts[:, 0] == subject) & (facts[:, 1] == relation) & (facts[:, 3] <= origin), 3]) / 2
        ends = [1 / (1 + ages.min()), 1 / (1 + ages.max())] if len(ages) else [0, 0]
        np.testing.assert_allclose(
            reading, [*np.exp(-ages / LIFETIMES[:, None]).sum(axis=1), len(ages), *ends], rtol=1e-5
        )


@pytest.mark.parametrize("new", [False, True])
@pytest.mark.parametrize(
    "parts",
    [{}, {"subject": 3}, {"object": 5}, {"relation": 1}, {"subject": 3, "relation": 2}, {"subject": 3, "object": 5}],
)
def test_a_narrower_list_is_part_of_the_whole_list(outlook, parts, new):
    seen = {fact[:3] for fact in facts_of(small_world()[0])}
    whole = outlook.likeliest(top=1200)
    assert [each.seen_before for each in whole] == [each.triple in seen for each in whole]
    expected = [each for each in whole if parts.items() <= vars(each).items() and not (new and each.seen_before)][:7]
    for asked in (outlook, outlook.edited()):  # from the stored list, and computed anew
        found = asked.likeliest(**parts, top=7, new=new)
        assert [each.triple for each in found] == [each.triple for each in expected]
        assert [each.probability for each in found] == pytest.approx([each.probability for each in expected], rel=1e-4)


def test_the_list_does_not_depend_on_how_many_pairs_are_taken_at_a_time(outlook, monkeypatch):
    monkeypatch.setattr(model, "_CELLS", 1)
    assert [each.triple for each in outlook.edited().likeliest()] == [each.triple for each in outlook.likeliest()]


def test_the_least_likely_fact_can_be_asked_for(outlook):
    last = outlook.likeliest(top=1200)[-1]
    (alone,) = outlook.likeliest(*last.triple)
    assert alone.probability == pytest.approx(last.probability, rel=1e-4)
    assert alone.happened is None


def test_shares_add_up_to_the_rate_and_rest_on_the_right_facts(outlook):
    dataset, fitted = small_world()
    facts, group, kinds = facts_of(dataset), dataset.groups_at(1).group, set()
    listed = outlook.likeliest(top=1200)[::12]
    rates = [
        rest + sum(each.rate for each in pieces)
        for rest, pieces in outlook._model.pieces(outlook._history, np.array([each.triple for each in listed]))
    ]
    stated = fitted.issued[29].recalibration.probability(np.array(rates))
    assert stated == pytest.approx([each.probability for each in listed], rel=1e-4)

    for explained in outlook.explain(listed, most_facts=3):
        s, _, o = explained.forecast.triple
        assert explained.background + sum(each.share for each in explained.evidence) == pytest.approx(1)
        for each in explained.evidence:
            if each.kind == "link":
                behind = [
                    f for f in facts if f[:3] == ((o, each.relation, s) if each.inverse else (s, each.relation, o))
                ]
                assert each.facts == tuple(behind[::-1][:3])
            elif each.kind == "neighbour":
                behind = [f for f in facts if {f.subject, f.object} in ({s, each.through}, {o, each.through})]
                assert {s, o} <= {end for fact in each.facts for end in fact[::2]}
            else:
                behind = [
                    f for f in facts if {*group[[f.subject, f.object]]} == {*group[[s, o]]} and {*f[::2]} != {s, o}
                ]
            assert each.count == len(behind) > 0
            assert set(each.facts) <= set(behind)
            kinds.add(each.kind)
    assert kinds == {"link", "neighbour", "group"}


def test_a_what_if_takes_evidence_away_and_puts_it_back(outlook):
    (before,) = outlook.explain([next(each for each in outlook.likeliest() if each.seen_before)])
    triple = before.forecast.triple
    between = outlook.timeline(triple.subject, triple.object)
    (without,) = (edited := outlook.edited(without=between)).explain([triple])
    assert not without.forecast.seen_before
    assert without.forecast.probability != before.forecast.probability
    assert "link" not in {each.kind for each in without.evidence}
    (back,) = edited.edited(added=between).explain([triple])
    assert {each.facts for each in back.evidence if each.kind == "link"} == {
        each.facts for each in before.evidence if each.kind == "link"
    }
    assert outlook.explain([triple]) == (before,)
    assert outlook.edited(without=facts_of(small_world()[0])).likeliest() == ()


def test_surprises_are_the_ends_of_the_latest_closed_list():
    dataset, fitted = small_world()
    found = closed_outlook(fitted, fitted.backtest, dataset).surprises(top=5)
    assert found.window.until == 29
    happened = {fact[:3] for fact in facts_of(dataset) if fact.time > found.window.origin}
    whole = Outlook(fitted, dataset, found.window.origin).likeliest(top=1200)
    assert [each.happened for each in whole] == [each.triple in happened for each in whole]
    assert [each.triple for each in found.facts] == [each.triple for each in whole[::-1] if each.happened][:5]
    assert found.absences == tuple(each for each in whole if not each.happened)[:5]


def test_an_earlier_outlook_is_scored_against_what_an_update_brings(outlook):
    dataset, fitted = small_world()
    first, second, third = outlook.likeliest(top=3)

    def updated(*facts):
        grown = np.vstack([dataset.facts, facts])
        return replace(
            dataset,
            facts=grown,
            entities=type(dataset.entities)([*dataset.entities, "new"]),
            ends=(*dataset.ends, len(grown)),
        )

    midway = follow_up(fitted, updated((*first.triple, 30)), top=2)
    assert (midway.closed, midway.scores, midway.seen_until) == (False, None, 30)
    assert midway.forecasts == (replace(first, happened=True), second)

    later = updated((*first.triple, 30), (*third.triple, 32), (20, 0, 1, 31), (*second.triple, 33))
    closed = follow_up(fitted, later, top=3)
    assert [each.happened for each in closed.forecasts] == [True, False, True]
    assert closed.scores.average_precision == pytest.approx((1 + 2 / 3) / 3)
    with pytest.raises(ChronopathError, match="changed"):
        Outlook(fitted, later)


def test_bad_questions_get_clear_errors(outlook):
    dataset, fitted = small_world()
    for words, ask in {
        "no entity": lambda: outlook.likeliest(subject=20),
        "no relation": lambda: outlook.edited(added=[Fact(0, 3, 1, 5)]),
        "nothing after": lambda: outlook.edited(added=[Fact(0, 0, 1, 30)]),
        "1 or more": lambda: outlook.likeliest(top=0),
        "not closed": outlook.surprises,
        "Choose from": lambda: Outlook(fitted, dataset, 7),
    }.items():
        with pytest.raises(ChronopathError, match=words):
            ask()
