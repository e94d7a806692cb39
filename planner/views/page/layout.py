"""Where the boxes and arrows of a diagram go, in pixels from the top left.

Graphviz lays out whatever is small enough for it to be quick. It is told sizes, and no text.
A larger graph, or any graph where Graphviz is missing, is drawn around its spanning tree.
"""

import heapq
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from planner.views.graphviz import GraphvizError, new_graph, render

MOST_LAID_OUT = 600  # boxes and arrows together, by Graphviz; five times as many in a tree
LAYOUT_SECONDS = 10
BESIDE, BELOW = 16, 40  # the gaps between boxes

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
    """The earliest links that reach each box from box 0. A box that none reaches is a root."""

    def __init__(self, count: int, links: Sequence[Link]) -> None:
        leaving: list[list[int]] = [[] for _ in range(count)]
        for number, link in enumerate(links):
            leaving[link.source].append(number)
        self.depths = [-1] * count
        self.children: list[list[int]] = [[] for _ in range(count)]
        self.order: list[int] = []  # each parent comes before its children
        self.links: set[int] = set()
        for root in range(count):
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
    sizes: Sequence[Size], links: Sequence[Link], asides: Sequence[float], growing: bool
) -> Layout:
    """`asides` is the room that each box of a tree needs on its right.

    In a `growing` graph, each box stays just below the one from which it was first reached.
    """
    forest = Forest(len(sizes), links)
    is_tree = len(forest.links) == len(links)
    slots, gap = _slots(sizes, links, asides, forest)
    centres = None
    if len(sizes) + len(links) <= MOST_LAID_OUT * (5 if is_tree else 1):
        with suppress(GraphvizError):
            if not is_tree:
                return _routed_by_graphviz(sizes, links, forest, growing)
            edges: list[tuple[Link, dict[str, Any]]] = [(link, {}) for link in links]
            centres = _graphviz(slots, edges, ranksep=gap / 72, ordering="out", splines="none")[0]
    centres = centres or _rows(slots, forest, gap)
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


def _graphviz(
    sizes: Sequence[Size], edges: Sequence[tuple[Link, dict[str, Any]]], **settings: Any
) -> tuple[list[Point], list[dict[str, Any]]]:
    """The centres, and what Graphviz says of each edge."""
    from pydot import Edge, Node

    graph = new_graph("layout", nodesep=BESIDE / 72, **settings)
    graph.set_node_defaults(label='""', fixedsize="true")
    graph.set_edge_defaults(arrowhead="none")
    for number, (width, height) in enumerate(sizes):
        graph.add_node(Node(f"n{number}", width=round(width / 72, 3), height=round(height / 72, 3)))
    for number, (link, more) in enumerate(edges):
        graph.add_edge(Edge(f"n{link.source}", f"n{link.target}", id=number, **more))
    answer = json.loads(render(graph.to_string(), "json0", LAYOUT_SECONDS, quiet=True))
    centres = {node["name"]: _point(node["pos"]) for node in answer["objects"]}
    said = sorted(answer.get("edges", ()), key=lambda edge: int(edge["id"]))
    return [centres[f"n{number}"] for number in range(len(sizes))], said


def _routed_by_graphviz(
    sizes: Sequence[Size], links: Sequence[Link], forest: Forest, growing: bool
) -> Layout:
    edges = []
    for number, link in enumerate(links):
        more: dict[str, Any] = {"weight": 4 if number in forest.links else 1}
        if growing and number not in forest.links:
            more["constraint"] = "false"
        if link.label.width:
            room = f'width="{link.label.width + 8:.0f}" height="{link.label.height:.0f}"'
            more["label"] = f'<<table border="0" {room}><tr><td></td></tr></table>>'
        edges.append((link, more))
    centres, said = _graphviz(sizes, edges, ranksep=0.4)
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


def _rows(slots: Sequence[Size], forest: Forest, gap: float) -> list[Point]:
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
