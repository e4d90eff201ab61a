"""The still, layered picture that paths, rules and histories share.

It starts on the left and ends on the right. Each path has a lane of its own, so no two labels can collide;
an entity that several paths pass through appears in each. Sizes are in pixels.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal

import networkx as nx

from .vis import Pick

WIDTH = 900
_START, _END, _STOP = 120, 140, 104  # the widest that each kind of box gets
_FAN, _NOTES, _HOP = 38, 66, 150  # the curves at either end, a lane's notes, and the least that a hop needs
_LETTER, _LINE = 6.9, 15  # a generous mean width, and the height of a line
_MOST_HOPS = 5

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

    @property
    def end(self) -> Stop:
        return self.hops[-1].to

    def folded(self) -> "Lane":
        """The middle of a long lane is left out."""
        if len(self.hops) <= _MOST_HOPS:
            return self
        gap = Hop(f"{len(self.hops) - 3} more steps", "", self.hops[-2].to, stroke="loose")
        return replace(self, hops=[*self.hops[:2], gap, self.hops[-1]])


def wrap(text: str, pixels: float, lines: int = 3) -> str:
    """A word may run two letters into the margin rather than be broken."""
    letters = max(int(pixels / _LETTER), 4)
    wrapped = textwrap.wrap(text, max([letters, *(len(word) for word in text.split() if len(word) <= letters + 2)]))
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)


def railway(start: Stop, lanes: Sequence[Lane], width: int = WIDTH) -> "nx.DiGraph[str]":
    """Lanes that end at equal stops meet there; they should be neighbours. Long lanes widen the picture."""
    return _Layout(start, [lane.folded() for lane in lanes], width).graph


def _box_width(stops: Iterable[Stop], most: float) -> float:
    longest = max((len(text) for stop in stops for text in (stop.name, stop.caption)), default=0)
    return min(most, max(longest, 2) * _LETTER + 30)


def _height(text: str, pixels: float, lines: int = 3) -> int:
    return _LINE * len(wrap(text, pixels, lines).splitlines())


class _Layout:
    def __init__(self, start: Stop, lanes: Sequence[Lane], width: float) -> None:
        self.start_width, self.end_width = _box_width([start], _START), _box_width((each.end for each in lanes), _END)
        notes = _NOTES * any(lane.above or lane.below for lane in lanes)
        margins = self.start_width + self.end_width + 2 * _FAN + notes
        width = max(width, margins + _HOP * max((len(lane.hops) for lane in lanes), default=1))
        self.left, self.length = self.start_width + _FAN, width - margins
        self.right = self.left + self.length + notes

        # An end stands level with its lanes. The predicted lane only joins it there.
        evidence = [lane for lane in lanes if lane.hops[0].stroke != "predicted"]
        levels, y = [], 4.0
        for lane in lanes:
            above, below = self._room(lane, sum(other.end == lane.end for other in evidence))
            levels.append(y + above)
            y += above + below
        self.graph: nx.DiGraph[str] = nx.DiGraph(width=width, height=max(y + 4, 70))
        self._add_box("start", start, "start", self.start_width / 2, fmean(levels or [35]), self.start_width)
        for number, lane in enumerate(lanes):
            arriving = [other for other in range(len(lanes)) if lanes[other].end == lane.end]
            level = fmean([levels[other] for other in arriving if lanes[other] in evidence] or [levels[number]])
            end = f"end {arriving[0]}"
            self._add_box(end, lane.end, "end", width - self.end_width / 2, level, self.end_width)
            self._add_lane(f"lane {number}", lane, levels[number], end)

    def _stretch(self, lane: Lane) -> tuple[float, float]:
        """The length of each hop, and the width of the stops between them."""
        stops = [hop.to for hop in lane.hops[:-1]]
        stop = min(_box_width(stops, _STOP + 10) - 10, 0.4 * self.length / max(len(stops), 1))
        return (self.length - stop * len(stops)) / len(lane.hops), stop

    def _room(self, lane: Lane, sharing: int) -> tuple[float, float]:
        """The height that a lane needs above and below its line. `sharing` lanes make room for their common end."""
        hop, stop = self._stretch(lane)
        boxes = [_height(each.to.name, stop - 12) / 2 + 9 for each in lane.hops[:-1]]
        end = _height(lane.end.name, self.end_width - 24) + _LINE * bool(lane.end.caption) + 24
        boxes.append(end / 2 / max(sharing, 1))
        above = max(_height(each.label, hop - 14) for each in lane.hops) + 13
        below = max(_LINE * bool(lane.below), *(_height(each.caption, hop - 4, 2) for each in lane.hops)) + 9
        return max(above, *boxes), max(below, *boxes)

    def _add_box(self, node: str, stop: Stop, group: str, x: float, y: float, width: float, **look: Any) -> None:
        label = wrap(stop.name, width - (12 if group == "stop" else 24)) + f"\n{stop.caption}" * bool(stop.caption)
        about = {"title": stop.name, "pick": stop.pick, "lit": stop.lit} | look
        self.graph.add_node(node, label=label, group=group, x=x, y=y, span=width, **about)

    def _add_lane(self, name: str, lane: Lane, y: float, end: str) -> None:
        graph = self.graph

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

        length, stop = self._stretch(lane)
        x, here = self.left, port(f"{name} in", self.left)
        line(port("start out", self.start_width - 4, graph.nodes["start"]["y"]), here, lane.hops[0].stroke, curved=True)
        for number, hop in enumerate(lane.hops):
            there, middle = port(f"{name} after {number}", x + length), x + length / 2
            arrow = "" if hop.stroke == "loose" else "from" if hop.backwards else "to"
            about = {"pick": hop.pick or lane.pick, "lit": hop.lit or lane.lit, "title": f"{hop.label}\n{hop.caption}"}
            line(here, there, hop.stroke, arrow=arrow, **about)
            text(f"label {number}", wrap(hop.label, length - 14), middle, -1, "label", **about)
            if hop.caption:
                text(f"caption {number}", wrap(hop.caption, length - 4, 2), middle, 1, "caption", **about)
            here, x = there, x + length + stop
            if number < len(lane.hops) - 1:
                self._add_box(
                    f"{name} stop {number}", hop.to, "stop", x - stop / 2, y, stop, faded=lane.faded, lit=lane.lit
                )
                here = port(f"{name} before {number + 1}", x)
        last, track_end = lane.hops[-1].stroke, self.left + self.length
        if self.right > track_end:
            line(here, here := port(f"{name} out", self.right), last)
        line(here, port(f"{end} in", self.right + _FAN + 4, graph.nodes[end]["y"]), last, curved=True)
        for side, note, group in ((-1, lane.above, "figure"), (1, lane.below, "caption")):
            if note:
                about = {"pick": note.pick, "lit": lane.lit, "title": note.caption or None}
                text(f"note {side}", note.name, (track_end + self.right) / 2, side, group, **about)
