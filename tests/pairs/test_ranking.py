import numpy as np
import pytest
import torch

from core.data.splits import TEST
from core.data.undated import static_dataset
from core.evaluation.ranks import rank_dense
from core.graph.facts import as_edges
from core.models.finders.task import RelationTask
from core.models.registry import find_model


@pytest.mark.parametrize("name", ["static-transe", "transh", "transr", "transd"])
def test_vector_models_are_ranked_as_pykeen_ranks_their_fact_scores(name):
    from pykeen.evaluation.ranks import Ranks

    triples = np.unique(np.random.default_rng(0).integers(0, (20, 3, 20), (200, 3)), axis=0)
    dataset = static_dataset("random", triples, list(map(str, range(20))), list("abc"))
    entry, training, truth = find_model(name), dataset.training_view(0), as_edges(dataset.facts)
    finder = entry.model(entry.settings(vector_epochs=1, dimension=8), torch.device("cpu"), 0)
    list(finder.prepare(training))
    ranks = []
    for given, relation, answer, _ in dataset.examples(0, TEST):
        pairs = np.column_stack([np.full(20, given), np.arange(20)])[:, :: -1 if relation % 2 else 1]
        scores = finder.fact_scores(RelationTask.of(training, relation // 2), pairs.copy())
        others = truth[(truth[:, 0] == given) & (truth[:, 1] == relation), 2]
        scores[others[others != answer]] = np.nan
        row = torch.from_numpy(scores)[None]
        ranks.append(float(Ranks.from_scores(row[:, [answer]], row).realistic))
    assert rank_dense(dataset, finder.answer_scores).mrr == pytest.approx(np.mean(1 / np.array(ranks)))
