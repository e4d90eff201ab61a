from collections import Counter

import numpy as np
import pytest

from core.data.demo import PLANTED
from core.graph.facts import Edge, Fact, Query
from core.report.highlight import Highlight
from core.report.history import visible_facts
from core.report.pictures.merged import SELECTED_PATHS, prediction_network
from core.report.pictures.neighbours import EXPANSION, Neighbours
from core.tasks.ranking.prediction import Answer, Prediction, Reason
from core.tasks.ranking.predictor import Predictor
from pages.learn.cases import cases
from tests.support import random_dataset


def drawn_facts(dataset, links):
    dated = [(link, time) for link in links if link.stroke != "predicted" for time in link.times]
    return sorted((link.source, dataset.relations.ids[link.label], link.target, time) for link, time in dated)


def partners(facts, entity):
    return Counter(s + o - entity for s, _, o, _ in facts if (s == entity) != (o == entity))


@pytest.mark.parametrize("protocol", ["forecast", "completion"])
def test_an_expansion_holds_the_strongest_neighbours_by_what_the_query_can_see(protocol):
    dataset = random_dataset(protocol=protocol)
    time, last = int(np.median(dataset.facts[:, 3])), dataset.snapshots - 1
    allowed = map(tuple, dataset.facts[dataset.visible(last)].tolist())
    off, *seen = [fact for fact in allowed if fact[3] < time + (protocol == "completion")]
    added = next(fact for other in range(1, 9) if (fact := Fact(0, 0, other, time - 1)) not in [off, *seen])
    seen.append(added)
    neighbours = Neighbours.by_time(dataset, visible_facts(dataset.view(last).edited([Fact(*off)], [added]), time))
    for entity in range(len(dataset.entities)):
        counts, shown = partners(seen, entity), {entity}
        while shown != {entity, *counts}:
            star = neighbours.expand(entity, shown)
            new = {node.id for node in star.nodes} - shown
            assert len(new) == min(EXPANSION, len(counts.keys() - shown))
            shown |= new
            assert all(counts[other] <= min(counts[each] for each in new) for other in counts.keys() - shown)
            pairs = [{entity, node.id} for node in star.nodes[1:]]
            assert drawn_facts(dataset, star.links) == sorted(fact for fact in seen if {fact[0], fact[2]} in pairs)
        words = neighbours.expand(entity, shown).words
        assert f"has {len(counts)} neighbour" in words and "All are drawn" in words


def test_a_neighbourhood_is_dated_by_snapshot_and_expands_by_the_sliders(demo):
    neighbours = Neighbours.by_snapshot(demo)
    facts = [(*fact[:3], n) for n in range(demo.snapshots) for fact in demo.facts[demo.rows(n)].tolist()]
    around = neighbours.around(0)
    pairs = [{0, node.id} for node in around.nodes[1:]]
    assert drawn_facts(demo, around.links) == sorted(fact for fact in facts if {fact[0], fact[2]} in pairs)
    assert around.moments == {n: f"snapshot {n + 1}" for n in range(demo.snapshots)}
    early = partners([fact for fact in facts if fact[3] == 0], 0)
    assert {node.id for node in neighbours.expand(0, [0], until=0).nodes[1:]} <= early.keys()
    assert neighbours.table(0)["facts"].tolist() == sorted(partners(facts, 0).values(), reverse=True)


def test_paths_share_their_entities_and_facts(demo):
    day = demo.starts[1]
    paths = (
        Reason(0.4, "chain", (Edge(0, 0, 2, day), Edge(2, 3, 1, day)), None, (0, 1)),
        Reason(0.2, "link", (Edge(0, 5, 1, day), Edge(0, 5, 1, day - 1)), None, (0, 1)),
    )
    answers = (
        Answer(1, 1, 0.6, 0, paths, False),
        Answer(2, 2, 0.3, 0, (Reason(0.3, "link", paths[0].edges[:1], None, (0, 2)),), False),
    )
    prediction = Prediction(Query(0, 0, day + 1), 0, answers, ())
    network = prediction_network(demo, prediction, Highlight.on(prediction, 1, 1))
    assert sorted((node.id, node.role) for node in network.nodes) == [(0, "start"), (1, "end"), (2, "end")]
    assert drawn_facts(demo, network.links) == [(0, 0, 2, day), (1, 1, 2, day), (1, 2, 0, day - 1), (1, 2, 0, day)]
    assert {(link.source, link.target): link.weight for link in network.links if link.lit} == pytest.approx(
        {(0, 2): 0.7 / 0.6, (1, 2): 0.4 / 0.6}
    )
    assert [(move.link.source, move.link.target, move.backwards) for move in network.walk] == [
        (0, 2, False),
        (1, 2, True),
    ]


def test_a_walkers_network_holds_its_paths_and_no_other_fact(trained, demo):
    predictor = Predictor(trained("walker"))
    for case in cases(demo, PLANTED[0])[:10]:
        prediction = predictor.predict(case.query)
        drawn = set(drawn_facts(demo, prediction_network(demo, prediction, Highlight.on(prediction)).links))
        assert drawn <= {edge.fact for answer in prediction.answers for path in answer.paths for edge in path.edges}
        assert drawn >= {edge.fact for path in prediction.answers[0].paths[:SELECTED_PATHS] for edge in path.edges}
