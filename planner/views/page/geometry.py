"""A `Diagram` as the data that viewer/diagram.js draws: measured, laid out and styled."""

import base64
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from planner.support.wording import printable
from planner.views.diagram import STYLES, TURNS, Diagram, wrapped
from planner.views.page.layout import Link, Size, lay_out

MOST_DRAWN = 20_000_000  # characters of the states' own drawings; later states are shown as text
MOST_LINES, LONGEST_LINE = 12, 48  # of a label; the page has the whole of it beside the diagram

# Labels are in a monospaced font, so they can be measured here. viewer/diagram.js gets these too.
METRICS = {"font": 14, "cell": 8.5, "line": 17, "pad": 7, "sign": 46}
DRAWING_AREA = 64 * 64


class Gallery:
    """The states' own drawings, each once. As images they can run no script and load nothing."""

    def __init__(self, draw: Callable[[Any], str | None] | None) -> None:
        self._draw, self._room = draw, MOST_DRAWN
        self._places: dict[str, int] = {}
        self.drawings: list[tuple[str, int, int]] = []  # the address, and the size in a diagram

    def place_of(self, state: Any) -> int | None:
        """The place of the state's drawing among `drawings`, if it has one."""
        svg = self._draw(state) if self._draw and self._room > 0 else None
        if not svg:
            return None
        if svg not in self._places:
            self._places[svg], self._room = len(self.drawings), self._room - len(svg)
            encoded = base64.b64encode(svg.encode(errors="replace")).decode()
            address = f"data:image/svg+xml;base64,{encoded}"
            height = (DRAWING_AREA / (ratio := _aspect_ratio(svg))) ** 0.5
            self.drawings.append((address, round(height * ratio), round(height)))
        return self._places[svg]


def _aspect_ratio(svg: str) -> float:
    root = re.search(r"<svg\b[^>]*", svg)
    given = dict(re.findall(r"""([\w:-]+)\s*=\s*["']([^"']*)""", root[0] if root else ""))
    view = given.get("viewBox", "").replace(",", " ").split()[2:]
    for pair in view, [given.get(side, "").removesuffix("px") for side in ("width", "height")]:
        with suppress(ValueError, ZeroDivisionError):
            width, height = map(float, pair)
            return min(8, max(1 / 8, width / height))
    return 1


def label_lines(text: str, width: int = 28) -> list[str]:
    lines = [printable(line) for line in wrapped(text, width).splitlines()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = ["…"]
    return [line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…" for line in lines]


def geometry(
    diagram: Diagram, gallery: Gallery, growing_notes: Sequence[Collection[str]] = ()
) -> dict[str, Any]:
    """The page's data. A diagram that grows has, by vertex, all the notes that need room."""
    vertices, sizes, asides = [], [], []
    for number, box in enumerate(diagram.vertices):
        texts = growing_notes[number] if growing_notes else [box.note]
        notes = [_measured(label_lines(text)) for text in texts]
        note = Size(*map(max, zip(*notes, Size(0, 0), strict=True)))
        lines = label_lines(box.label)
        drawing = None if box.state is None else gallery.place_of(box.state)
        if drawing is not None and len(lines) > 1:
            lines = []  # a drawing takes the place of a board, but a name stays under it
        label = "\n".join(map(printable, box.label.splitlines()))  # XML takes no control character
        vertex: dict[str, Any] = {"shape": box.shape, "label": label, "lines": lines}
        if box.is_sign and drawing is None:
            vertex["sign"], size = True, Size(METRICS["sign"], METRICS["sign"])
        else:
            heading = [TURNS[box.shape].heading] if box.shape in TURNS else []
            parts = [_measured(heading + lines), note]
            if drawing is not None:
                vertex["drawing"] = drawing
                parts.append(Size(*gallery.drawings[drawing][1:]))
            width = max([part.width for part in parts]) + (10 if box.shape == "and" else 2)
            height = max(sum([part.height for part in parts]), METRICS["line"])
            size = Size(max(width, 20) + 2 * METRICS["pad"], height + 2 * METRICS["pad"])
        vertices.append(vertex)
        sizes.append(size)
        asides.append(note.width if "sign" in vertex else 0)
    arrows = diagram.edges
    labels = [label_lines(arrow.label, 20) for arrow in arrows]
    links = [Link(a.source, a.target, _measured(x)) for a, x in zip(arrows, labels, strict=True)]
    centres, routes = lay_out(sizes, links, asides, bool(growing_notes), diagram.start or 0)
    for vertex, (x, y), (width, height), aside in zip(
        vertices, centres, sizes, asides, strict=True
    ):
        vertex["box"] = _whole(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        if aside:
            vertex["aside"] = round(aside)
    edges = []
    for link, lines, (points, (x, y)) in zip(links, labels, routes, strict=True):
        edge = {"ends": link[:2], "path": _whole(*[each for point in points for each in point])}
        if lines:
            dx, dy = link.label.width / 2, link.label.height / 2
            edge |= {"lines": lines, "box": _whole(x - dx, y - dy, x + dx, y + dy)}
        edges.append(edge)
    return {
        "vertices": vertices,
        "edges": edges,
        "arrowheads": len(arrows) >= len(vertices),  # a tree is read downwards
        "looks": {look: style._asdict() for look, style in STYLES.items()},
        "turns": {shape: turn.heading for shape, turn in TURNS.items()},
        "metrics": METRICS,
    }


def _measured(lines: Sequence[str]) -> Size:
    return Size(max(map(_cells, lines), default=0) * METRICS["cell"], len(lines) * METRICS["line"])


def _cells(line: str) -> int:
    if line.isascii():
        return len(line)
    return sum([2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line])


def _whole(*numbers: float) -> Any:
    return [round(number) for number in numbers]
