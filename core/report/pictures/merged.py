"""The lanes of an explanation merged into one network, in which paths share their entities and facts."""

from collections.abc import Sequence
from dataclasses import replace

from ...data.dataset import Dataset
from ...graph.facts import Edge, Fact
from ...tasks.pairs.findings import FoundPath
from ...tasks.ranking.prediction import Answer, Prediction
from ..highlight import Highlight
from ..words import fact_words, path_words, when
from .explanation import answer_caption, path_hops
from .neighbours import context_links
from .network import Link, Move, Network, Node, Place, spanning

SELECTED_PATHS, _OTHER_PATHS = 8, 3  # of an answer
_SLIGHT = 0.005  # an answer below it gets one path, unless it is selected


def prediction_network(
    dataset: Dataset, prediction: Prediction, focus: Highlight, paths: int = SELECTED_PATHS
) -> Network:
    """The answers that have paths, and the likeliest paths to each. The walk is the selected path, or the first."""
    query, names = prediction.query, dataset.entities
    answers = [answer for answer in prediction.answers if answer.paths or answer is focus.answer]
    likeliest = prediction.answers[0].probability or 1
    links, walks = [], []
    for answer in answers:
        limit = paths if answer is focus.answer else _OTHER_PATHS if answer.probability > _SLIGHT else 1
        for number, path in enumerate(answer.paths, 1):
            if number <= limit or path is focus.path:
                moves, lit = path_moves(dataset, query.subject, answer, number, focus), focus.lights(answer, path)
                for move in moves:
                    link = replace(move.link, weight=path.probability / likeliest, faded=not lit)
                    links.append(replace(link, lit=lit and focus.path is not None))
                walks += [moves] * (path is focus.path or (answer is focus.answer and number == 1))
    asked = Edge(query.subject, query.relation, focus.answer.entity, query.time).fact
    predicted = _in_question(dataset, asked, "Predicted")
    if not focus.answer.in_graph:
        links.append(replace(predicted, times=[query.time], pick={"answer": focus.answer.entity}))
    links += context_links(dataset, (edge.fact for edge in focus.answer.between[:]))
    places = spanning(links, query.subject, focus.answer.entity)
    nodes = {entity: Node(entity, names[entity], place=place) for entity, place in places.items()}
    for answer in answers:
        nodes[answer.entity] = replace(
            nodes[answer.entity],
            role="end",
            caption=answer_caption(answer),
            weight=(answer.probability / likeliest) ** 0.5,
            pick={"answer": answer.entity},
            lit=answer is focus.answer,
        )
    nodes[query.subject] = replace(nodes[query.subject], role="start")
    moments = {time: when(dataset, time) for time in {time for link in links for time in link.times}}
    words = "Blue lines hold only the facts of these paths. Click one for its path; double-click a node to expand it."
    return Network(list(nodes.values()), _merged(links), moments, walks[-1] if walks else (), words)


def path_moves(dataset: Dataset, subject: int, answer: Answer, number: int, focus: Highlight) -> list[Move]:
    """The hops of the answer's path, as its lane has them. Paths count from 1."""
    path, pick, here, moves = answer.paths[number - 1], {"answer": answer.entity, "path": number}, subject, []
    for hop in path_hops(dataset, subject, answer, number, focus):
        assert hop.to.pick
        there = hop.to.pick["entity"]
        if hop.pick:
            move = replace(_crossing(dataset, path.edges[hop.pick["edge"] - 1]), backwards=hop.backwards)
            if path.kind == "link":
                times = sorted(edge.time for edge in path.edges[:])
                move = replace(move, link=replace(move.link, times=times), words=path_words(dataset, path))
        else:
            words = f"{dataset.entities[here]} · {hop.label} · {hop.to.name}"
            move = Move(Link(here, there, hop.label, stroke="loose", title=words), False, words)
        moves.append(replace(move, link=replace(move.link, pick=pick)))
        here = there
    return moves


def found_network(dataset: Dataset, fact: Fact, paths: Sequence[FoundPath], selected: int = 0) -> Network:
    """The paths between two entities of a static graph. They count from 1."""
    walks = [[_crossing(dataset, edge) for edge in path.edges] for path in paths]
    played = selected if 0 < selected <= len(paths) else 1
    surest = max((path.rule.confidence for path in paths), default=0) or 1
    links = [_in_question(dataset, fact, "In question")]
    for number, (path, moves) in enumerate(zip(paths, walks, strict=True), 1):
        for move in moves:
            link = replace(move.link, weight=0.6 * path.rule.confidence / surest, pick={"path": number})
            links.append(replace(link, lit=number == selected, faded=number != played))
    places = _side_by_side(paths) | {fact.subject: (0, 0.5), fact.object: (1, 0.5)}
    nodes = {entity: Node(entity, dataset.entities[entity], place=place) for entity, place in places.items()}
    nodes[fact.subject] = replace(nodes[fact.subject], role="start")
    nodes[fact.object] = replace(nodes[fact.object], role="end", weight=0.8, lit=True)
    words = "Click a line for its path; double-click a node for its neighbours, by the facts that a walk may use."
    return Network(list(nodes.values()), _merged(links), walk=walks[played - 1] if walks else (), words=words)


def _side_by_side(paths: Sequence[FoundPath]) -> dict[int, Place]:
    """Each path has a row, the first at the top. An entity stands where the first path through it has it."""
    places: dict[int, Place] = {}
    for row, path in enumerate(paths):
        for hop, edge in enumerate(path.edges, 1):
            places.setdefault(edge.target, (hop / len(path.edges), row / max(len(paths) - 1, 1)))
    return places


def _crossing(dataset: Dataset, edge: Edge) -> Move:
    fact = edge.fact
    link = Link(fact.subject, fact.object, dataset.relations[fact.relation], times=[fact.time])
    return Move(link, bool(edge.relation % 2), fact_words(dataset, fact))


def _in_question(dataset: Dataset, fact: Fact, why: str) -> Link:
    label, title = f"{dataset.relations[fact.relation]}?", f"{why}: {fact_words(dataset, fact)}"
    return Link(fact.subject, fact.object, label, stroke="predicted", title=title)


def _merged(links: Sequence[Link]) -> list[Link]:
    """One link for each relation between two entities. It leads to its lit path, or else its likeliest."""
    merged: dict[tuple[int, int, str, str], Link] = {}
    for link in sorted(links, key=lambda link: (not link.lit, link.faded, -link.weight)):
        if first := merged.get(key := (link.source, link.target, link.stroke, link.label)):
            link = replace(first, weight=first.weight + link.weight, times=sorted({*first.times, *link.times}))
        merged[key] = link
    return list(merged.values())
