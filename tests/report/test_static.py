from dataclasses import replace

from core.graph.facts import Edge
from core.report.findings import path_steps, stretches, verdict, walk_table
from core.tasks.pairs.explorer import Explorer


def findings_of(run):
    explorer = Explorer(run)
    return [explorer.explore(fact) for task in explorer.tasks() for fact in explorer.examples(task, 5)]


def test_the_steps_marked_as_hops_are_the_path_and_the_rest_come_back(trained):
    run = trained("static")
    paths = [path for findings in findings_of(run) for path in findings.paths]
    assert any(len(path.steps) > len(path.edges) + 1 for path in paths)
    for path in paths:
        hops = [path.steps[place] for place in path_steps(path.steps)]
        assert tuple(Edge(step.entity, step.chosen.relation, step.reached, 0) for step in hops) == path.edges
        runs = stretches(path.steps)
        assert [place for places in runs for place in places] == list(range(len(path.steps)))
        assert all(hop or path.steps[each[0]].entity == path.steps[each[-1]].reached for each, hop in runs.items())
        marks = walk_table(run.dataset, path.steps)["in the path"]
        assert marks[marks != "erased"].tolist() == [f"hop {n + 1}" for n in range(len(path.edges))]


def test_an_unsupported_fact_is_set_beside_a_pair_with_no_evidence(trained):
    run = trained("static")
    bare = replace(findings_of(run)[0], rules=())
    assert "the score of a pair with no evidence, 0.09." in verdict(run.dataset, replace(bare, support=bare.base_rate))
    assert "score 0.00, below the 0.09 of a pair with no evidence" in verdict(run.dataset, replace(bare, support=0.0))
