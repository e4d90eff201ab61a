import re

from core.data.demo import PLANTED
from core.data.splits import TRAIN
from core.report.history import history
from core.report.pictures.files import asset
from core.report.rulebook import planted_signature
from core.tasks.rules import census
from pages.learn import cases as lesson


def test_every_guess_at_every_query_is_judged_by_the_facts(demo):
    view, facts, verdicts = demo.view(demo.snapshots - 1), set(map(tuple, demo.facts.tolist())), set()
    for case in lesson.cases(demo, PLANTED[0]):
        subject, relation, time = case.query
        shown = [*history(view, subject, time, 5).edges, *case.clues]
        for guess in {edge.target for edge in shown}:
            words = lesson.guess_words(demo, case, shown, guess)
            assert words.startswith("Right") == ((subject, relation // 2, guess, time) in facts)
            verdicts.add((words.split()[0], guess == case.answer))
    assert verdicts == {("Right,", True), ("Right,", False), ("Not", False)}


def test_a_narrow_window_puts_the_answer_out_of_reach(demo):
    view, case = demo.view(demo.snapshots - 1), lesson.cases(demo, PLANTED[3])[0]
    assert case.answer in lesson.within_reach(view, case.query, demo.window, 2)
    assert case.answer not in lesson.within_reach(view, case.query, 1, 3)


def test_the_lesson_counts_as_rules_does_and_its_window_does_what_it_says(demo, trained):
    on_rules = census(trained("walker"), demo.snapshots - 1)
    for planted in PLANTED:
        signature = planted_signature(demo, planted)
        narrow, usual = (lesson.census(demo, window).rule(*signature) for window in (1, demo.window))
        shown = on_rules.rule(*signature)
        assert (usual.support, usual.body_support, usual.votes) == (shown.support, shown.body_support, shown.votes)
        assert narrow.confidence < usual.confidence / 2


def test_each_new_town_is_new_in_its_querys_snapshot_and_is_trained_on_there(demo, trained):
    found = lesson.newcomers(trained("walker"))
    assert len({query.subject for query, _ in found.best}) == 6
    for query, answer in found.best:
        snapshot = demo.snapshot_at(query.time)
        assert query.subject not in demo.facts[: demo.ends[snapshot - 1], [0, 2]]
        assert query.subject in demo.part(snapshot, TRAIN)[:, [0, 2]]
        assert answer in lesson.right_answers(demo, query)


def test_the_picture_on_start_shows_facts_of_the_demo(demo):
    subject, middle, answer, *rest = re.findall(r">([^<]+)</text>", asset("start.svg"))
    for (source, target), relation, day in zip(
        [(answer, middle), (subject, middle), (subject, answer)], rest[::2], rest[1::2], strict=True
    ):
        fact = demo.entities.ids[source], demo.relations.ids[relation.removesuffix(" whom?")], demo.entities.ids[target]
        assert [*fact, demo.clock.parse(day)] in demo.facts.tolist()
