"""Test first, then learn."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from core.data.splits import TEST, TRAIN
from core.runs.run import Run
from core.tasks.ranking import held_out
from tests.own_data.logs import log, read, upload
from tests.reliability.runs import QUICK, contents
from tests.support import as_model, random_dataset, results, train


def day(number):
    return str(date(2024, 1, 1) + timedelta(number))


def test_a_rule_that_begins_among_the_held_out_facts_is_learned(tmp_path):
    """The hard case: audits have been going on all year, and meant nothing."""
    random, rows = np.random.default_rng(0), log(range(365), 6, entities=60)
    for number in np.repeat(range(364), 2).tolist():
        one, other = (f"e{each}" for each in random.choice(60, 2, replace=False))
        rows += [[one, "audits", other, day(number)], *[[other, "repays", one, day(number + 1)]] * (number >= 325)]
    run = train(read(rows, snapshots=1), "pathsum", tmp_path / "run")
    assert run.dataset.relations.ids["repays"] not in run.dataset.part(0, TRAIN)[:, 1]
    model = as_model(run)
    for one, other in zip(range(20), range(20, 40), strict=True):
        why = model.explain(f"e{other}", "repays", top=1, added=[(f"e{one}", "audits", f"e{other}", day(364))])
        assert why.answers.answer[0] == f"e{one}"
    assert "audits" in model.rules("repays").rule[0]


@pytest.mark.parametrize("protocol", ["forecast", "completion"])
def test_every_fact_has_been_a_target_of_the_model_that_answers(protocol, tmp_path, monkeypatch):
    """A model is followed through its checkpoints by the facts that it has been taught."""
    taught, teach, load_model = {}, held_out.teach, held_out.load_model

    def loading(run, snapshot, device, final=False):
        rows = run.dataset.facts[run.dataset.split == TRAIN]
        taught["now"] = set(taught[snapshot]) if final else set(map(tuple, rows.tolist()))
        return load_model(run, snapshot, device, final)

    def teaching(model, lesson, *rest):
        taught[lesson.view.snapshot] = taught["now"] | set(map(tuple, lesson.view.facts[lesson.targets // 2].tolist()))
        return teach(model, lesson, *rest)

    monkeypatch.setattr(held_out, "load_model", loading)
    monkeypatch.setattr(held_out, "teach", teaching)
    model = as_model(train(read(log(), snapshots=2), "recurrency", tmp_path / "run", protocol=protocol))
    for days in (range(40, 45), range(45, 46), range(46, 100), range(100, 105)):
        model.update(upload([*log(days), ["e1", "closes the week with", "e2", day(days[-1])]]))
        assert taught[model.run.learned() - 1] == set(map(tuple, model.run.dataset.facts.tolist()))


@pytest.mark.parametrize("protocol", ["forecast", "completion"])
@pytest.mark.parametrize("model", QUICK)
def test_the_final_model_reaches_no_score_and_no_scored_model(model, protocol, tmp_path):
    runs = []
    for name in ("with", "without"):
        run = train(read(log()), model, tmp_path / name, settings=QUICK[model], protocol=protocol)
        if name == "without":
            run.final_file(0).unlink()
        as_model(run).update(upload(log(range(40, 60))), fill=True)
        runs.append(({key: each for key, each in contents(run).items() if "final" not in key}, results(run)["matrix"]))
    assert runs[0] == runs[1]


def test_test_facts_change_the_final_model_alone_and_it_answers_only_past_the_end(tmp_path):
    dataset = read(log())
    facts, tests = dataset.facts.copy(), dataset.split == TEST
    facts[tests, 2] = (facts[tests, 2] + 1) % len(dataset.entities)
    ours, theirs = (
        contents(train(each, "pathsum", tmp_path / name, settings=QUICK["pathsum"]))
        for name, each in (("ours", dataset), ("theirs", replace(dataset, facts=facts)))
    )
    (scored,), (final,) = ([key for key in ours if name in key] for name in ("model.", "final."))
    assert ours[scored] == theirs[scored] and ours[final] != theirs[final]

    def answers():
        return [
            as_model(Run(tmp_path / "ours")).predict("e1", "r0", day(each)).probability.tolist() for each in (39, 40)
        ]

    within, beyond = answers()
    (tmp_path / "ours" / final).unlink()
    assert answers()[0] == within and answers()[1] != beyond


def test_a_benchmark_spends_no_time_on_a_final_model(tmp_path):
    assert not train(random_dataset(), "recurrency", tmp_path / "run").final_file(1).exists()
