import json
import shutil

import numpy as np
import pytest

from core.data.splits import TRAIN
from core.data.undated import static_dataset
from core.errors import ChronopathError
from core.jobs.request import configure
from core.jobs.worker import work
from core.runs.library import create_run
from core.runs.run import Run
from core.storage import load_arrays, save_arrays
from core.tasks.pairs.explorer import Explorer
from core.tasks.pairs.relations import choose_tasks
from core.tasks.pairs.results import PairResults
from core.tasks.pairs.stages import stages_of
from core.tasks.registry import task_of
from core.tasks.rules import listed_rules
from tests.pairs.graphs import random_graph, tiny
from tests.support import command, command_json, described, results, train

SETTINGS = tiny("tmapath", tasks="r2, r0", agents=3)


def outcome(run):
    files = sorted(run.snapshot_folder(0).glob("*.safetensors"))
    arrays = {(file.name, name): array.tobytes() for file in files for name, array in load_arrays(file).items()}
    return results(run)["tasks"], arrays


@pytest.mark.parametrize("stop_at", [("source", None), ("target", "r0")])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, stop_at):
    dataset = random_graph()
    run = create_run(*configure(dataset, "tmapath", settings=SETTINGS, device="cpu"), tmp_path / "broken")
    work(run, lambda event: (event.get("phase"), event.get("task")) == stop_at and run.request_stop(), queue=False)
    assert (run.status(), run.learned()) == ("stopped", 0)
    finished = [task["task"] for task in described(run)["tasks"]]
    assert finished == ["r2"] * bool(stop_at[1])
    assert [dataset.relations[task] for task in Explorer(run).tasks()] == finished
    work(run, queue=False)
    assert (run.status(), run.learned()) == ("finished", 1)
    assert outcome(run) == outcome(train(dataset, "tmapath", tmp_path / "whole", settings=SETTINGS))
    assert PairResults(run).phase_table("target", "r0")["done"].tolist() == [0.5, 1]


def test_one_seed_gives_one_result_with_several_agents_in_another_process(tmp_path, monkeypatch):
    settings = SETTINGS | {"tasks": "thanks"}
    changes = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    figures = command_json(
        "train",
        "demo-static",
        "--model",
        "tmapath",
        "--seed",
        5,
        "--device",
        "cpu",
        "--out",
        tmp_path / "cli",
        *changes,
    )
    assert figures["model"] == "tmapath"
    for key in ("success_rate", "fact_map", "link_mrr"):
        assert 0 < figures[key] <= 1
        assert 0 < figures["chance"][key] < 1
    monkeypatch.setenv("CHRONOPATH_HOME", str(tmp_path / "no cached vectors"))
    there = Run(tmp_path / "cli")
    same, other = (
        train(there.dataset, "tmapath", tmp_path / str(seed), settings=settings, seed=seed) for seed in (5, 6)
    )
    assert outcome(same) == outcome(there) != outcome(other)


def test_every_reported_path_exists(learned_run, tmp_path):
    explorer = Explorer(Run(shutil.copytree(learned_run.folder, tmp_path / "moved")))
    dataset, (goal,) = explorer.dataset, explorer.tasks()
    walkable = {tuple(fact) for fact in dataset.part(0, TRAIN).tolist() if fact[1] != goal}
    examples = list(map(explorer.explore, explorer.examples(goal, 8)))
    solved = [findings for findings in examples if findings.arrivals > 25]
    assert len(solved) >= 4
    for findings in solved:
        fact = findings.fact
        assert (findings.recorded, findings.value_name) == ("test", "Q-value")
        assert findings.parts.paths == findings.rules[0].weight == findings.paths[0].weight > 0.8
        assert findings.support > max(findings.parts.tail, 0.8)
        assert (findings.parts.answers, findings.parts.other_tails) == (0, np.sum(dataset.part(0, TRAIN)[:, 1] == goal))
        assert sum(path.walks for path in findings.paths) == findings.arrivals
        for path in findings.paths + findings.rules:
            assert {edge.fact for edge in path.edges} <= walkable
            assert [fact.subject, *(e.target for e in path.edges)] == [*(e.source for e in path.edges), fact.object]
            assert path.rule.body == tuple(edge.relation for edge in path.edges)
        steps = findings.paths[0].steps
        assert (steps[0].entity, steps[-1].reached) == (fact.subject, fact.object)
        for step in steps:
            (chosen,) = (option for option in step.options if option.chosen)
            assert chosen.valid == (step.reached != step.entity)
            assert [option.value for option in step.options] == sorted((o.value for o in step.options), reverse=True)


def test_a_false_fact_gets_no_support(learned_run):
    explorer = Explorer(learned_run)
    one, other = explorer.examples(explorer.tasks()[0], 2)
    findings = explorer.explore(one._replace(object=other.object))
    assert findings.support <= findings.base_rate
    assert findings.recorded is None
    assert findings.failed_walk
    assert "no evidence" in findings.notes[-1]


def test_questions_that_cannot_be_answered_say_why(learned_run):
    explorer = Explorer(learned_run)
    with pytest.raises(ChronopathError, match=r"has not learned 'first'\. Its tasks are: 'goal'"):
        explorer.explore(explorer.fact("e1", "first", "e2"))
    with pytest.raises(ChronopathError, match="same entity"):
        explorer.explore(explorer.fact("e1", "goal", "e1"))


def test_the_command_line_lists_paths_and_rules(learned_run):
    explorer = Explorer(learned_run)
    expected = explorer.explore(explorer.examples(explorer.tasks()[0])[0]).to_json(explorer.dataset)
    asked = [word for key in ("source", "relation", "target") for word in (f"--{key}", expected[key])]
    assert command_json("paths", learned_run.folder, *asked) == json.loads(json.dumps(expected))
    assert [fact[1] for fact in expected["paths"][0]["facts"]] == ["first", "second", "third"]
    assert command_json("rules", learned_run.folder)["rules"][0] == json.loads(json.dumps(expected["rules"][0]["rule"]))
    assert "Mean over tasks" in command("resume", learned_run.folder).stdout


@pytest.mark.parametrize("model", ["tmapath", "divine", "attnpath", "pra", "breadth-first", "static-transe"])
def test_a_graph_with_no_path_and_no_validation_facts_trains(tmp_path, model):
    triples, split = np.array([[0, 0, 1], [2, 0, 1], [3, 1, 4], [5, 1, 5]]), np.array([0, 2, 0, 0], dtype=np.int8)
    run = train(static_dataset("few", triples, "abcdef", "rs", split), model, tmp_path / "run", settings=tiny(model))
    figures = json.loads(json.dumps(described(run), allow_nan=False))
    assert [task["test_pairs"] for task in figures["tasks"]] == [1, 0]
    assert figures["ceiling"] == len(listed_rules(run)) == 0
    assert task_of(run).no_rules.startswith("This model has learned no rules")
    assert figures["success_rate"] == (None if model == "static-transe" else 0)
    explorer = Explorer(run)
    assert explorer.explore(explorer.examples(1)[0]).paths == ()


@pytest.mark.parametrize(
    ("triples", "options", "message"),
    [
        ([[i, 0, i + 1] for i in range(9)], {}, "at least two relations"),
        ([[0, 0, 1], [1, 1, 2]], {}, "about ten facts"),
        ([[0, 0, 1], [1, 1, 2]], {"protocol": "forecast"}, "no dates"),
        ([[0, 0, 1], [1, 1, 2]], {"model": "recurrency"}, "needs dated facts"),
        ([[0, 0, 1], [1, 1, 2]], {"settings": {"tasks": "knowz"}}, "Did you mean 'knows'"),
        ([[0, 0, 1], [1, 1, 2], [2, 2, 2]], {"settings": {"tasks": "is"}}, "no training fact between two"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_any_run_is_made(triples, options, message):
    with pytest.raises(ChronopathError, match=message):
        configure(
            static_dataset("few", np.array(triples), "abcdefghij", ["knows", "likes", "is"]),
            **{"model": "tmapath"} | options,
        )


def test_tasks_are_found_by_any_spelling():
    triples = np.array([[0, 0, 1], [1, 1, 2], [2, 2, 0]])
    dataset = static_dataset("few", triples, "abc", ["works for", "buys, sells", "owns"])
    assert choose_tasks(dataset, "concept:worksfor, Owns,owns") == [0, 2]
    assert choose_tasks(dataset, "buys, sells") == [1]
    assert choose_tasks(dataset, 'owns, "buys, sells"') == [2, 1]


def test_a_run_from_before_the_judge_scores_by_its_surest_rule(learned_run, tmp_path):
    run = Run(shutil.copytree(learned_run.folder, tmp_path / "copy"))
    (file,) = run.snapshot_folder(0).glob("task-*")
    learned = {name: array.copy() for name, array in load_arrays(file).items() if name != "judge"}
    save_arrays(file, learned | {"classifier": learned["classifier"][-1]})
    explorer = Explorer(run)
    findings = explorer.explore(explorer.examples(explorer.tasks()[0])[0])
    assert (findings.parts, findings.support) == (None, findings.rules[0].weight)


def test_each_stage_of_training_adds_what_it_is_for(learned_run, world):
    fact, (untrained, pretrained, tuned) = stages_of(learned_run, world.relations.ids["goal"], 4)
    assert (tuned.walk[0].entity, len(tuned.walk), tuned.walk[-1].reached) == (fact.subject, 3, fact.object)
    assert pretrained.valid_steps > untrained.valid_steps
    assert tuned.success_rate > pretrained.success_rate + 0.2


def test_a_damaged_summary_is_reported(learned_run, tmp_path):
    run = Run(shutil.copytree(learned_run.folder, tmp_path / "copy"))
    (run.snapshot_folder(0) / "summary.json").write_text("{}")
    assert "damaged" in described(run)["problem"]
