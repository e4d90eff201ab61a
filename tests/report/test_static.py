from dataclasses import replace

from core.graph.facts import Edge
from core.report.findings import parts_words, path_steps, stretches, verdict, walk_table
from core.tasks.pairs.explorer import Explorer
from core.tasks.pairs.findings import Parts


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
    bare = replace(findings_of(run)[0], rules=(), parts=None)
    assert "the score of a pair with no evidence, 0.09." in verdict(run.dataset, replace(bare, support=bare.base_rate))
    assert "score 0.00, below the 0.09 of a pair with no evidence" in verdict(run.dataset, replace(bare, support=0.0))


def test_both_parts_of_a_score_are_given_with_their_reasons(trained):
    run = trained("static")
    findings = replace(findings_of(run)[0], support=0.3, rules=(), parts=Parts(1 / 11, 0.4, 1, 12, 0))
    assert "score 0.30 by its paths and its tail together, against 0.09" in verdict(run.dataset, findings)
    words = parts_words(run.dataset, findings)
    assert words["By the paths alone: 0.09"] == "No learned rule supports this fact."
    assert "of 1 training fact of" in words["By the tail alone: 0.40"]
    assert "12 other tails, the learned vectors rate none as a better fit" in words["By the tail alone: 0.40"]
