"""Where the boxes and arrows of a diagram go, in pixels from the top left.

A tree is drawn in rows. Graphviz lays out any other graph that is small enough for it to be quick;
it is told sizes, and no text. The rest are drawn in rows around a spanning tree.
"""

import heapq
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from planner.views.graphviz import GraphvizError, render

MOST_LAID_OUT = 600  # boxes and arrows together, by Graphviz
LAYOUT_SECONDS = 10
BESIDE, BELOW = 16, 40  # the gaps between boxes
POINTS = 72  # in an inch

Point = tuple[float, float]


class Size(NamedTuple):
    width: float
    height: float


class Link(NamedTuple):
    source: int
    target: int
    label: Size


class Route(NamedTuple):
    """The two ends of a line, or the 3n + 1 points of n cubic curves; and the label's centre."""

    points: list[Point]
    label: Point


class Layout(NamedTuple):
    centres: list[Point]
    routes: list[Route]


class Forest:
    """The earliest links that reach each box from the first. One that none reaches is a root."""

    def __init__(self, count: int, links: Sequence[Link], first: int) -> None:
        leaving: list[list[int]] = [[] for _ in range(count)]
        for number, link in enumerate(links):
            leaving[link.source].append(number)
        self.depths = [-1] * count
        self.children: list[list[int]] = [[] for _ in range(count)]
        self.order: list[int] = []  # each parent comes before its children
        self.links: set[int] = set()
        for root in first, *range(count):
            if self.depths[root] >= 0:
                continue
            self.depths[root], waiting = 0, list(leaving[root])
            self.order.append(root)
            while waiting:
                source, target, _ = links[number := heapq.heappop(waiting)]
                if self.depths[target] < 0:
                    self.depths[target] = self.depths[source] + 1
                    self.children[source].append(target)
                    self.order.append(target)
                    self.links.add(number)
                    for onward in leaving[target]:
                        heapq.heappush(waiting, onward)


def lay_out(
    sizes: Sequence[Size],
    links: Sequence[Link],
    asides: Sequence[float],
    growing: bool,
    first: int = 0,
) -> Layout:
    """The places of boxes and arrows. `asides` is the room that each box needs on its right.

    In a `growing` graph, each box stays just below the one from which it was first reached.
    """
    forest = Forest(len(sizes), links, first)
    if len(forest.links) < len(links) <= MOST_LAID_OUT - len(sizes):
        with suppress(GraphvizError):
            return _by_graphviz(sizes, links, forest, growing)
    centres = _rows(*_slots(sizes, links, asides, forest), forest)
    return Layout(centres, [_direct(link, sizes, centres) for link in links])


def _slots(
    sizes: Sequence[Size], links: Sequence[Link], asides: Sequence[float], forest: Forest
) -> tuple[list[Size], float]:
    """The room for each box with the label above it, and the gap between rows."""
    margins: dict[int, float] = {}  # a whole row shares one, so an aside clears any neighbour
    for depth, aside in zip(forest.depths, asides, strict=True):
        margins[depth] = max(aside, margins.get(depth, 0))
    widths = [size.width + margins[depth] for size, depth in zip(sizes, forest.depths, strict=True)]
    for number in forest.links:
        _, target, label = links[number]
        widths[target] = max(widths[target], 1.3 * label.width)
    gap = BELOW + 1.5 * max([link.label.height for link in links], default=0)
    return [Size(width, size.height) for width, size in zip(widths, sizes, strict=True)], gap


def _by_graphviz(
    sizes: Sequence[Size], links: Sequence[Link], forest: Forest, growing: bool
) -> Layout:
    from planner.views.dot import numbered_graph

    blank = {"label": '""', "fixedsize": "true"}
    nodes = [
        blank | {"width": f"{x / POINTS:.3f}", "height": f"{y / POINTS:.3f}"} for x, y in sizes
    ]
    edges = []
    for number, link in enumerate(links):
        more: dict[str, Any] = {"id": number, "arrowhead": "none"}
        more["weight"] = 4 if number in forest.links else 1
        if growing and number not in forest.links:
            more["constraint"] = "false"
        if link.label.width:
            room = f'width="{link.label.width + 8:.0f}" height="{link.label.height:.0f}"'
            more["label"] = f'<<table border="0" {room}><tr><td></td></tr></table>>'
        edges.append((link.source, link.target, more))
    graph = numbered_graph("layout", {"nodesep": BESIDE / POINTS, "ranksep": 0.4}, nodes, edges)
    answer = json.loads(render(graph.to_string(), "json0", LAYOUT_SECONDS, quiet=True))
    named = {node["name"]: _point(node["pos"]) for node in answer["objects"]}
    centres = [named[f"n{number}"] for number in range(len(sizes))]
    said = sorted(answer["edges"], key=lambda edge: int(edge["id"]))
    routes = []
    for link, edge in zip(links, said, strict=True):
        if "pos" in edge:
            points = [_point(text) for text in edge["pos"].split()]
            routes.append(Route(points, _point(edge["lp"]) if "lp" in edge else points[0]))
        else:  # Graphviz does give up on an edge now and then
            routes.append(_direct(link, sizes, centres))
    return Layout(centres, routes)


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), -float(y)


def _rows(slots: Sequence[Size], gap: float, forest: Forest) -> list[Point]:
    """A row for each depth, and each box in the middle of the span of its subtree."""
    spans, below = [0.0] * len(slots), [0.0] * len(slots)
    heights = [0.0] * (max(forest.depths) + 1)
    for box in reversed(forest.order):
        below[box] = sum([spans[child] for child in forest.children[box]])
        spans[box] = max(below[box], slots[box].width + BESIDE)
        heights[forest.depths[box]] = max(heights[forest.depths[box]], slots[box].height)
    middles, top = [], 0.0
    for height in heights:
        middles.append(top + height / 2)
        top += height + gap
    xs, right = [0.0] * len(slots), 0.0
    for box in forest.order:
        if not forest.depths[box]:
            xs[box], right = right + spans[box] / 2, right + spans[box]
        left = xs[box] - below[box] / 2
        for child in forest.children[box]:
            xs[child], left = left + spans[child] / 2, left + spans[child]
    return [(x, middles[depth]) for x, depth in zip(xs, forest.depths, strict=True)]


def _direct(link: Link, sizes: Sequence[Size], centres: Sequence[Point]) -> Route:
    """Straight down to a lower row, and otherwise in a bow from side to side."""
    (x, y), (to_x, to_y) = centres[link.source], centres[link.target]
    source, target = sizes[link.source], sizes[link.target]
    if to_y > y:
        y, to_y = y + source.height / 2, to_y - target.height / 2
        share = max(0.5, 1 - (link.label.height / 2 + 14) / (to_y - y))
        return Route([(x, y), (to_x, to_y)], (x + share * (to_x - x), y + share * (to_y - y)))
    side = 1 if x >= to_x else -1
    x, to_x = x + side * source.width / 2, to_x + side * target.width / 2
    y, to_y, bow = y + 6, to_y - 6, side * (BELOW + link.label.width / 2)
    points = [(x, y), (x + bow, y + 14), (to_x + bow, to_y - 14), (to_x, to_y)]
    return Route(points, ((x + to_x) / 2 + 0.75 * bow, (y + to_y) / 2))
