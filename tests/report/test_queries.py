import numpy as np
import pytest

from core.data.demo import PLANTED
from core.graph.facts import OBJECT, SUBJECT, TIME
from core.report.highlight import Highlight, featured
from core.report.history import history
from core.tasks.ranking.predictor import Predictor
from pages.explain import starters
from pages.learn import cases as lesson


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor(trained("walker"))


def test_starting_queries_are_what_they_claim(predictor, demo):
    found = starters.starting_queries(predictor)
    assert {starters.HITS, starters.MISSES, starters.NEW} <= found.keys()
    for kind, listed in found.items():
        for query, answer in listed:
            first = predictor.predict(query, 1).answers[0]
            assert answer in predictor.recorded_answers(query)
            assert first.recorded or kind != starters.HITS
            assert not first.recorded or kind != starters.MISSES
            assert first.probability >= 0.5 or kind not in (starters.HITS, starters.MISSES)
            assert query.subject >= demo.entity_count(4) or kind != starters.NEW


def test_a_history_is_capped_and_holds_only_what_the_query_sees(demo):
    for dataset in (demo, demo.under("forecast")):
        view, time = dataset.view(3), dataset.starts[3] + 5
        seen = view.facts[view.facts[:, TIME] < time + view.same_time]
        edges, total = history(view, 3, time, 5)
        mine = seen[(seen[:, [SUBJECT, OBJECT]] == 3).any(axis=1)]
        assert total == len(mine) > 5
        assert [edge.time for edge in edges] == mine[::-1, TIME][:5].tolist()


def test_a_selection_is_always_drawn_and_lights_what_shares_it(predictor, demo):
    prediction = predictor.predict(lesson.cases(demo, PLANTED[0])[0].query)
    for answer in prediction.answers:
        for number, path in enumerate(answer.paths, 1):
            focus = Highlight.on(prediction, answer.entity, number)
            assert number in dict(featured(prediction, focus))[answer]
            assert [each for each in answer.paths if focus.lights(answer, each)] == [path]
    best = prediction.answers[0]
    on_fact = Highlight.on(prediction, best.entity, 1, 1)
    through = [path for path in best.paths if best.paths[0].edges[0].fact in [edge.fact for edge in path.edges]]
    assert [path for path in best.paths if on_fact.lights(best, path)] == through
    assert Highlight.on(prediction, best.entity, 999, 7, 1) == Highlight(best)


def test_the_lessons_account_of_what_is_visible_is_the_protocols(demo):
    for dataset in (demo, demo.under("forecast")):
        view = dataset.view(5)
        for case in lesson.cases(demo, PLANTED[0])[:5]:
            for row in lesson.sight_table(dataset, case).itertuples():
                time = demo.clock.parse(row.time)
                fact = (
                    demo.entities.ids[row.subject],
                    demo.relations.ids[row.relation],
                    demo.entities.ids[row.object],
                    time,
                )
                assert row.visible == (
                    (view.facts == fact).all(axis=1).any() and time <= view.horizon(np.array(case.query.time))
                )
