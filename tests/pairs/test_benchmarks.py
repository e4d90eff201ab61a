import numpy as np
import pytest

from core.data.splits import TEST
from core.jobs.request import configure
from core.tasks.pairs.exam import PairExam
from core.tasks.pairs.relations import choose_tasks


@pytest.mark.parametrize(
    ("name", "sizes", "entities", "relations", "tasks", "fact"),
    [
        ("fb15k-237", [272115, 17535, 20466], 14541, 237, 20, ("Dominican Republic", "country: form of government")),
        ("nell-995", [149678, 543, 3992], 75492, 200, 12, ("Aaron Kampman (athlete)", "athlete plays for team")),
        ("wn18rr", [86835, 3034, 3134], 40943, 11, 11, ("land reform", "hypernym")),
        ("umls", [5216, 652, 661], 135, 46, 46, ("acquired abnormality", "location of")),
        ("kinship", [8544, 1068, 1074], 104, 25, 25, ("person100", "term6")),
    ],
)
def test_benchmarks_have_their_published_sizes_and_readable_names(
    benchmark_data, name, sizes, entities, relations, tasks, fact
):
    dataset = benchmark_data(name)
    assert np.bincount(dataset.split).tolist() == sizes
    assert (len(dataset.entities.ids), len(dataset.relations.ids)) == (entities, relations)
    assert len(choose_tasks(dataset, "")) == tasks
    assert (dataset.facts[:, :2] == [dataset.entities.ids[fact[0]], dataset.relations.ids[fact[1]]]).all(axis=1).any()


def test_nell_is_tested_against_its_published_false_pairs(benchmark_data):
    nell = benchmark_data("nell-995")
    assert len(nell.negatives) == 19931
    assert set(nell.part(0, TEST)[:, 1]) == set(nell.tasks)
    known = set(map(tuple, nell.facts[:, :3].tolist()))
    assert sum(tuple(triple) in known for triple in nell.negatives.tolist()) == 283
    exam = PairExam.of(nell, nell.relations.ids["athlete plays for team"])
    assert [nell.entities.ids["Abreu (athlete)"], nell.entities.ids["Yankees (female)"]] in exam.false.tolist()
    assert not len(configure(nell, split_seed=1)[1].negatives)
