from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.demo import PLANTED
from core.graph.facts import Edge, Query
from core.report.pictures.explanation import prediction_graph, prediction_picture
from core.report.pictures.lanes import Hop, Lane, Stop, railway
from core.report.pictures.vis import vis_data
from core.tasks.ranking.prediction import Answer, Prediction, Reason, named_fact
from core.tasks.ranking.predictor import Predictor
from pages.learn.cases import cases
from tests.support import as_model, results

WORDS = st.lists(st.text("abc", min_size=1, max_size=14), min_size=1, max_size=12).map(" ".join)
HOPS = st.builds(Hop, WORDS, st.just("2014-12-25"), st.builds(Stop, WORDS))


@given(st.lists(st.lists(HOPS, min_size=1, max_size=4), min_size=1, max_size=6, unique_by=lambda hops: hops[-1].to))
def test_no_two_labels_collide(paths):
    picture = railway(Stop("start"), [Lane(hops, 1, Stop("99.9%"), Stop("rule 0.50")) for hops in paths])
    boxes = [
        (node["x"], node["y"], 6.9 * max(map(len, lines)), 14 * len(lines))
        for _, node in picture.nodes(data=True)
        if (lines := node["label"].removesuffix("…").splitlines())
    ]
    for (x, y, width, height), (x2, y2, width2, height2) in combinations(boxes, 2):
        assert abs(x - x2) >= (width + width2) / 2 or abs(y - y2) >= (height + height2) / 2
    assert all(height / 2 <= y <= picture.graph["height"] - height / 2 for _, y, _, height in boxes)


def test_every_kind_of_path_is_drawn_with_its_facts_the_right_way_round(demo):
    day = demo.starts[1]
    paths = (
        Reason(0.4, "chain", (Edge(0, 0, 2, day), Edge(2, 3, 1, day)), None, (0, 1)),
        Reason(0.2, "link", (Edge(0, 5, 1, day), Edge(0, 5, 1, day - 1)), None, (0, 1)),
        Reason(0.1, "group", (Edge(3, 0, 1, day),), None, (0, 1)),
        Reason(0.1, "group", (), None, (0, 1)),
    )
    answers = Answer(1, 1, 0.8, 0, paths, False), Answer(4, 2, 0.1, 0.1, (), False)
    data = vis_data(prediction_picture(demo, Prediction(Query(0, 0, day + 1), 0, answers, ())))
    drawn = [(edge["title"].split("\n")[0], edge["arrow"], edge["stroke"]) for edge in data["edges"] if "title" in edge]
    first, second, third = demo.relations[:3]
    assert drawn == [
        (first, "to", "predicted"),
        (first, "to", "fact"),
        (second, "from", "fact"),
        (third, "from", "fact"),
        ("deals with the group of", "", "loose"),
        (first, "to", "fact"),
        ("same group", "", "loose"),
        ("no path: background only", "", "loose"),
    ]
    widths = [edge["width"] for edge in data["edges"] if edge.get("arrow") and edge["stroke"] == "fact"]
    assert widths == sorted(widths, reverse=True) and widths[0] > widths[-1]


def test_the_graph_holds_the_paths_facts_and_nothing_else(trained, demo):
    prediction = Predictor(trained("walker")).predict(cases(demo, PLANTED[0])[0].query)
    edges = prediction_graph(demo, prediction).edges(data=True)
    facts = {edge.fact for answer in prediction.answers for path in answer.paths for edge in path.edges}
    drawn = [
        [subject, edge["relation"], object_, edge["time"]] for subject, object_, edge in edges if not edge["predicted"]
    ]
    assert sorted(drawn) == sorted(named_fact(demo, fact) for fact in facts)
    predicted = sum(edge["probability"] for *_, edge in edges if edge["predicted"])
    assert predicted == pytest.approx(sum(answer.probability for answer in prediction.answers))


def test_charts_show_the_runs_own_figures_and_name_the_protocol(trained):
    run = trained("awkward")
    matrix, curve = as_model(run).matrix_chart(), as_model(run).curve_chart()
    assert [list(row) for row in matrix.data[0].z] == results(run)["matrix"]
    assert [[cell.endswith("*") for cell in row] for row in matrix.data[0].text] == [[False, False], [True, False]]
    assert [y for y in curve.data[0].y if y is not None] == [
        e["valid_mrr"] for e in run.events() if e["kind"] == "epoch"
    ]
    assert "forecast" in matrix.layout.title.text and "forecast" in curve.layout.title.text
