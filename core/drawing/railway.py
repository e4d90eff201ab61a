"""The still, layered picture that paths, rules and histories share.

It starts on the left and ends on the right. Each path has a lane of its own, so no two labels can collide;
an entity that several paths pass through appears in each. Sizes are in pixels.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

import networkx as nx

from ..insight.focus import Pick

WIDTH = 900
_START, _END, _STOP, _FAN, _BADGE = 112, 136, 104, 38, 66
_LETTER, _LINE = 6.9, 14  # a generous mean width, and the height of a line

Stroke = Literal["fact", "predicted", "loose"]


@dataclass(frozen=True)
class Stop:
    name: str
    pick: Pick | None = None
    caption: str = ""
    lit: bool = False


@dataclass(frozen=True)
class Hop:
    """A labelled stretch of a lane, and the stop that it leads to."""

    label: str
    caption: str
    to: Stop
    backwards: bool = False  # the fact points against the lane
    stroke: Stroke = "fact"
    pick: Pick | None = None
    lit: bool = False


@dataclass(frozen=True)
class Lane:
    hops: Sequence[Hop]
    weight: float = 0.3  # from 0 to 1; it sets the width
    above: Stop | None = None  # notes at the lane's end
    below: Stop | None = None
    pick: Pick | None = None
    lit: bool = False
    faded: bool = False


def wrap(text: str, pixels: float, lines: int = 3) -> str:
    wrapped = textwrap.wrap(text, max(int(pixels / _LETTER), 4))
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)


def railway(start: Stop, lanes: Sequence[Lane], width: int = WIDTH) -> "nx.DiGraph[str]":
    """Lanes that end at equal stops meet there; they should be neighbours."""
    graph: nx.DiGraph[str] = nx.DiGraph(width=width)
    has_notes = any(lane.above or lane.below for lane in lanes)
    left, right = _START + _FAN, width - _END - _FAN
    track = left, right - _BADGE * has_notes
    solid = [lane.hops[-1].to for lane in lanes if lane.hops[0].stroke != "predicted"]
    levels, y = [], 4.0
    for lane in lanes:
        above, below = _room(lane, track, solid.count(lane.hops[-1].to))
        levels.append(y + above)
        y += above + below
    graph.graph["height"] = max(y + 4, 70)
    _add_stop(graph, "start", start, "start", _START / 2, fmean(levels or [35]), _START)
    ends = {}
    for number, lane in enumerate(lanes):
        end = lane.hops[-1].to
        arriving = [(other, level) for other, level in zip(lanes, levels, strict=True) if other.hops[-1].to == end]
        heights = [level for other, level in arriving if other.hops[0].stroke != "predicted"]
        ends[number] = f"end {lanes.index(arriving[0][0])}"
        _add_stop(graph, ends[number], end, "end", width - _END / 2, fmean(heights or [levels[number]]), _END)
    for number, lane in enumerate(lanes):
        _add_lane(graph, f"lane {number}", lane, levels[number], track, right, ends[number])
    return graph


def _stretch(lane: Lane, track: tuple[float, float]) -> tuple[float, float]:
    """The length of each hop, and the width of the stops between them."""
    stops, length = len(lane.hops) - 1, track[1] - track[0]
    longest = max((len(hop.to.name) for hop in lane.hops[:-1]), default=0)
    stop = min(_STOP, longest * _LETTER + 20, 0.4 * length / max(stops, 1))
    return (length - stop * stops) / len(lane.hops), stop


def _room(lane: Lane, track: tuple[float, float], sharing: int) -> tuple[float, float]:
    """The height that a lane needs above and below its line. `sharing` lanes make room for their common end."""

    def height(text: str, pixels: float, lines: int = 3) -> int:
        return _LINE * len(wrap(text, pixels, lines).splitlines())

    hop, stop = _stretch(lane, track)
    end = lane.hops[-1].to
    boxes = [height(each.to.name, stop - 12) / 2 + 9 for each in lane.hops[:-1]]
    boxes.append((height(end.name, _END - 24) + _LINE * bool(end.caption) + 26) / 2 / max(sharing, 1))
    above = max(height(each.label, hop - 14) for each in lane.hops) + 13
    below = max(_LINE, *(height(each.caption, hop - 4, 2) for each in lane.hops)) + 9
    return max(above, *boxes), max(below, *boxes)


def _add_stop(graph: "nx.DiGraph[str]", node: str, stop: Stop, group: str, x: float, y: float, width: float) -> None:
    label = wrap(stop.name, width - (12 if group == "stop" else 24)) + f"\n{stop.caption}" * bool(stop.caption)
    graph.add_node(node, label=label, title=stop.name, group=group, x=x, y=y, span=width, pick=stop.pick, lit=stop.lit)


def _add_lane(
    graph: "nx.DiGraph[str]", name: str, lane: Lane, y: float, track: tuple[float, float], right: float, end: str
) -> None:
    def port(node: str, x: float, level: float = y) -> str:
        graph.add_node(node, group="port", label="", x=x, y=level)
        return node

    def text(node: str, words: str, x: float, side: int, group: str, **more: Any) -> None:
        level = y + side * (6 + _LINE * len(words.splitlines()) / 2)
        graph.add_node(f"{name} {node}", label=words, group=group, x=x, y=level, faded=lane.faded, **more)

    def line(source: str, target: str, stroke: Stroke, **more: Any) -> None:
        thickness = 1.3 + 5 * lane.weight if stroke == "fact" else 1.8
        look = {"width": thickness, "stroke": stroke, "lit": lane.lit, "faded": lane.faded, "pick": lane.pick}
        graph.add_edge(source, target, **look | more)

    length, stop = _stretch(lane, track)
    x, here = track[0], port(f"{name} in", track[0])
    line(port("start out", _START - 4, graph.nodes["start"]["y"]), here, lane.hops[0].stroke, curved=True)
    for number, hop in enumerate(lane.hops):
        there, middle = port(f"{name} after {number}", x + length), x + length / 2
        arrows = "" if hop.stroke == "loose" else "from" if hop.backwards else "to"
        about = {"pick": hop.pick or lane.pick, "lit": hop.lit or lane.lit, "title": f"{hop.label}\n{hop.caption}"}
        line(here, there, hop.stroke, arrow=arrows, **about)
        text(f"label {number}", wrap(hop.label, length - 14), middle, -1, "label", **about)
        if hop.caption:
            text(f"caption {number}", wrap(hop.caption, length - 4, 2), middle, 1, "caption", **about)
        here, x = there, x + length + stop
        if number < len(lane.hops) - 1:
            _add_stop(graph, f"{name} stop {number}", hop.to, "stop", x - stop / 2, y, stop)
            graph.nodes[f"{name} stop {number}"].update(faded=lane.faded, lit=lane.lit)
            here = port(f"{name} before {number + 1}", x)
    last = lane.hops[-1].stroke
    if right > track[1]:
        line(here, here := port(f"{name} out", right), last)
    line(here, port(f"{end} in", right + _FAN + 4, graph.nodes[end]["y"]), last, curved=True)
    for side, note, group in ((-1, lane.above, "figure"), (1, lane.below, "caption")):
        if note:
            where = (track[1] + right) / 2
            text(f"note {side}", note.name, where, side, group, pick=note.pick, lit=lane.lit, title=note.caption)
