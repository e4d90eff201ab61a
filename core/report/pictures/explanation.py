"""A prediction as a graph, as a picture of lanes, and on a timeline."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

import networkx as nx
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...errors import ChronopathError
from ...graph.facts import Edge
from ...models.answers import SearchState
from ...tasks.ranking.prediction import Answer, Prediction, Reason
from ..highlight import DATED_FACTS, Highlight, featured
from ..words import fact_words, percent, when
from .lanes import WIDTH, Hop, Lane, Stop, railway
from .style import BLUE, GREY, ORANGE, Trace, chart, plain
from .vis import Pick

_MOVES_DRAWN = 5


def prediction_graph(dataset: Dataset, prediction: Prediction) -> "nx.MultiDiGraph[str]":
    """Entities by name, and each fact of each path once, in its stored direction.

    An edge has its `relation`, any `time`, and the `probability` of the paths through it. One more edge for
    each answer is `predicted`. Nodes have a `role`: subject, answer (with `rank` and `probability`) or via.
    """
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(condition=prediction.condition, record=prediction.record.words)
    names, query = dataset.entities, prediction.query

    def add(edge: Edge, probability: float, predicted: bool) -> None:
        fact = edge.fact
        ends, relation, time = (names[fact.subject], names[fact.object]), fact.relation, dataset.label(fact.time)
        dated = {"time": time} if dataset.clock else {}
        key = " ".join(map(str, [*["predicted"] * predicted, dataset.relations[relation], *dated.values()]))
        probability += graph.get_edge_data(*ends, key, default={}).get("probability", 0)
        about = {"relation": dataset.relations[relation], **dated, "probability": probability}
        graph.add_edge(*ends, key, predicted=predicted, **about)

    for answer in prediction.answers:
        add(Edge(query.subject, query.relation, answer.entity, query.time), answer.probability, not answer.in_graph)
        for path in answer.paths:
            for edge in {edge.fact: edge for edge in path.edges}.values():
                add(edge, path.probability, False)
    graph.add_nodes_from(list(graph), role="via")
    for answer in prediction.answers:
        graph.add_node(names[answer.entity], role="answer", rank=answer.rank, probability=answer.probability)
    graph.add_node(names[query.subject], role="subject")
    return graph


def entity_stop(dataset: Dataset, entity: int) -> Stop:
    return Stop(dataset.entities[entity], {"entity": entity})


def answer_caption(answer: Answer) -> str:
    return "in the graph" if answer.in_graph else percent(answer.probability) + " ✓" * answer.recorded


def edge_hop(dataset: Dataset, edge: Edge) -> Hop:
    relation, backwards = divmod(edge.relation, 2)
    return Hop(dataset.relations[relation], when(dataset, edge.time), entity_stop(dataset, edge.target), backwards > 0)


def prediction_picture(
    dataset: Dataset, prediction: Prediction, focus: Highlight | None = None, width: int = WIDTH, lanes: int = 6
) -> "nx.DiGraph[str]":
    """The subject on the left, answers on the right, and the predicted edge dashed over the selected answer's paths."""
    focus, query = focus or Highlight.on(prediction), prediction.query
    shown = featured(prediction, focus, lanes)
    widest = max((path.probability for answer, _ in shown for path in answer.paths[:1]), default=0) or 1

    def end(answer: Answer) -> Stop:
        return replace(entity_stop(dataset, answer.entity), caption=answer_caption(answer), lit=answer is focus.answer)

    def lane(answer: Answer, number: int) -> Lane:
        path, pick = answer.paths[number - 1], {"answer": answer.entity, "path": number}
        hops, lit = path_hops(dataset, query.subject, answer, number, focus), focus.lights(answer, path)
        backing = None
        if path.rule:
            confidence = f"rule {path.rule.confidence:.2f}" if path.rule.body_support else "new rule"
            backing = Stop(confidence, pick | {"rule": 1}, "The confidence of this path's rule")
        elif path.alike:
            backing = Stop(f"{len(path.alike)} of {path.among}", pick | {"alike": 1}, "Look-alikes that bear it out")
        return Lane(
            [*hops[:-1], replace(hops[-1], to=end(answer))],
            path.probability / widest,
            Stop(percent(path.probability), pick, "The probability that this path gives"),
            backing,
            pick,
            lit=lit and focus.path is not None and focus.fact is None,
            faded=not lit,
        )

    asked = edge_hop(dataset, Edge(query.subject, query.relation, focus.answer.entity, query.time))
    caption = f"predicted for {asked.caption}" if dataset.clock else "predicted"
    drawn = []
    for answer, numbers in shown:
        if answer is focus.answer and answer.is_ranked:
            predicted = replace(asked, caption=caption, to=end(answer), stroke="predicted")
            drawn.append(Lane([predicted], pick={"answer": answer.entity}))
        nothing = Hop("no path: background only" if answer.known else "not known yet", "", end(answer), stroke="loose")
        only = replace(asked, to=end(answer)) if answer.in_graph else nothing
        bare = Lane([only], pick={"answer": answer.entity}, faded=answer is not focus.answer)
        drawn += [lane(answer, number) for number in numbers] or [bare]
    return railway(entity_stop(dataset, query.subject), drawn, width)


def path_hops(dataset: Dataset, subject: int, answer: Answer, number: int, focus: Highlight) -> list[Hop]:
    """A link or a group is drawn by one of its facts: the selected one, or else the first."""
    path = answer.paths[number - 1]
    if path.alike:
        return _look_alike_hops(dataset, path, {"answer": answer.entity, "path": number}, focus)
    facts = [edge.fact for edge in path.edges[:DATED_FACTS]]
    places = list(range(len(facts)))
    if path.kind != "chain":
        places = [facts.index(focus.fact)] if focus.fact and focus.fact in facts else places[:1]
    hops, here = [], subject
    for place in places:
        edge = path.edges[place]
        if edge.source != here:
            tie = "same group" if edge.source in path.kin else "deals with the group of"
            hops.append(Hop(tie, "", entity_stop(dataset, edge.source), stroke="loose"))
        hop, more = edge_hop(dataset, edge), len(path.edges) - len(places)
        pick = {"answer": answer.entity, "path": number, "edge": place + 1}
        others = f", 1 of {len(path.edges):,} group facts" if path.kind == "group" else f" and {more:,} more"
        caption = hop.caption + others * bool(more)
        hops.append(replace(hop, caption=caption, pick=pick, lit=edge.fact == focus.fact))
        here = edge.target
    if here != answer.entity or not hops:
        hops.append(Hop("same group", "", entity_stop(dataset, answer.entity), stroke="loose"))
    return hops


def _look_alike_hops(dataset: Dataset, path: Reason, pick: Pick, focus: Highlight) -> list[Hop]:
    """From the subject to the answer, by way of one look-alike: the one that has the selected fact, or the first."""
    own = next((at for at, edge in enumerate(path.edges[1:DATED_FACTS]) if edge.fact == focus.fact), 0) // 2 * 2 + 1
    places, turned = ((0, own, own + 1), own) if path.kind == "like_subject" else ((own + 1, own, 0), 0)
    hops, more = [], len(path.alike) - 1
    for place in places:
        edge = path.edges[place].inverse if place == turned else path.edges[place]
        hop, caption = edge_hop(dataset, edge), f"and {more:,} more alike" * (place == own + 1 and more > 0)
        hops.append(replace(hop, caption=caption, pick=pick | {"edge": place + 1}, lit=edge.fact == focus.fact))
    return hops


def history_picture(dataset: Dataset, entity: int, edges: Sequence[Edge], width: int = WIDTH) -> "nx.DiGraph[str]":
    """Edges that leave one entity, those to the same neighbour side by side."""
    neighbours = [edge.target for edge in edges]
    ordered = sorted(edges, key=lambda edge: neighbours.index(edge.target))
    return railway(Stop(dataset.entities[entity]), [Lane([edge_hop(dataset, edge)], 0.15) for edge in ordered], width)


def walk_picture(dataset: Dataset, walk: Sequence[Edge], width: int = WIDTH) -> "nx.DiGraph[str]":
    return railway(Stop(dataset.entities[walk[0].source]), [Lane([edge_hop(dataset, edge) for edge in walk])], width)


def moves_picture(dataset: Dataset, state: SearchState) -> "nx.DiGraph[str]":
    """A walker's likeliest moves from one state. A click gives the move's number, from 1."""
    lanes, here = [], Stop(dataset.entities[state.entity])
    for number, action in enumerate(state.actions[:_MOVES_DRAWN], 1):
        hop = edge_hop(dataset, action.edge) if action.edge else Hop("wait here", "", here, stroke="loose")
        pick = {"move": number}
        notes = Stop(percent(action.probability), pick), Stop("kept" if action.kept else "dropped", pick)
        hop = replace(hop, to=Stop(hop.to.name, pick))
        lanes.append(Lane([hop], action.probability, *notes, pick, faded=not action.kept))
    return railway(here, lanes)


def time_axis(dataset: Dataset) -> Trace:
    if dataset.clock and dataset.clock.has_dates:
        return {"type": "date"}
    return {"type": "linear", "tickformat": "d", "title": dataset.clock and dataset.clock.unit.title()}


def timeline_chart(dataset: Dataset, prediction: Prediction, focus: Highlight | None = None) -> go.Figure:
    """The facts of the picture's paths by date, one row a path."""
    if not dataset.clock:
        raise ChronopathError(f"{dataset.name} has no dates, so its paths have no timeline.")
    focus, now = focus or Highlight.on(prediction), dataset.label(prediction.query.time)
    rows = [(answer, number) for answer, numbers in featured(prediction, focus) for number in numbers]

    def dots(row: int, answer: Answer, number: int, path: Reason) -> Trace:
        facts, lit = [edge.fact for edge in path.edges[:DATED_FACTS]], focus.lights(answer, path)
        marked = [focus.lights_fact(answer, path, fact) for fact in facts]
        return {
            "type": "scatter",
            "x": [dataset.label(fact.time) for fact in facts],
            "y": [row] * len(facts),
            "mode": "lines+markers" + "+text" * (path.kind == "chain" and len(facts) > 1),
            "text": [str(hop) for hop in range(1, len(facts) + 1)],
            "textposition": [("top center", "bottom center", "middle left")[hop % 3] for hop in range(len(facts))],
            "hovertext": [plain(fact_words(dataset, fact)) for fact in facts],
            "hoverinfo": "text",
            "customdata": [{"answer": answer.entity, "path": number, "edge": hop + 1} for hop in range(len(facts))],
            "line": {"color": BLUE if lit else GREY, "width": 1.5},
            "marker": {
                "color": [ORANGE if mark else BLUE if lit else GREY for mark in marked],
                "size": [14 if mark else 10 for mark in marked],
                "opacity": 1,
                "line": {"width": 0},
            },
            "showlegend": False,
        }

    def label(answer: Answer, number: int) -> str:
        name = shorten(dataset.entities[answer.entity], 32, placeholder="…")
        return plain(f"{name}, path {number} ({percent(answer.paths[number - 1].probability)}) ")

    traces = [dots(row, answer, number, answer.paths[number - 1]) for row, (answer, number) in enumerate(rows)]
    asked: Trace = {"type": "scatter", "x": [now, now], "y": [-0.7, len(rows) - 0.4], "mode": "lines+text"}
    asked |= {"text": ["the query ", ""], "textposition": "bottom left", "hoverinfo": "skip", "showlegend": False}
    y = {"tickvals": list(range(len(rows))), "ticktext": [label(*row) for row in rows], "zeroline": False}
    traces.append(asked | {"line": {"color": GREY, "dash": "dash"}})
    return chart(traces, "", time_axis(dataset), y | {"range": [len(rows) - 0.4, -0.7]}, 100 + 44 * len(rows))
