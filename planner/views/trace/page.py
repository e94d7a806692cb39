"""A trace as one HTML page, which viewer/trace.js steps through."""

from collections.abc import Hashable
from typing import Any

from planner.support.wording import counted
from planner.views.page.document import assemble
from planner.views.page.geometry import Gallery, geometry, label_lines
from planner.views.trace.events import Recording, Waiting


class _Pool:
    """Each distinct value once, as most events repeat the texts and rows of others."""

    def __init__(self) -> None:
        self.places: dict[Hashable, int] = {}

    def __call__(self, value: Hashable) -> int:
        return self.places.setdefault(value, len(self.places))


def to_html(trace: Recording) -> str:
    diagram, events = trace.diagram, trace.events
    gallery, texts, rows = Gallery(trace.draw_state), _Pool(), _Pool()
    frontiers = {id(event.frontier): event.frontier or () for event in events}
    names = {name: 0 for each in frontiers.values() for row in each for name in row.numbers}
    columns = list(trace.shown(names))

    def cells(row: Waiting) -> tuple[Any, ...]:
        numbers = trace.shown(row.numbers)
        return row.vertex, row.remark, row.label, *[numbers.get(name, "") for name in columns]

    listed = {key: [rows(cells(row)) for row in each] for key, each in frontiers.items()}
    notes: list[set[str]] = [set() for _ in diagram.vertices]
    steps = []
    for event in events:
        step: dict[str, Any] = {"text": event.text, "vertex": event.vertex}
        step |= {"vertices": event.vertex_count, "edges": event.edge_count}
        step["numbers"] = trace.shown(event.numbers)
        step["marks"] = [
            (vertex, texts(look), texts("\n".join(label_lines(note))))
            for vertex, look, note in event.marks
        ]
        step["edgeMarks"] = [(edge, texts(look)) for edge, look in event.edge_marks]
        if event.frontier is not None:
            step |= {"frontier": listed[id(event.frontier)], "waiting": event.waiting}
        steps.append(step)
        for mark in event.marks:
            notes[mark.vertex].add(mark.note)
    data = {
        "summary": counted(len(events), "step"),
        "diagram": geometry(diagram, gallery, notes),
        "drawings": gallery.drawings,
        "events": steps,
        "texts": list(texts.places),
        "waiting": list(rows.places),
        "columns": columns,
        "frontierTitle": trace.frontier_title,
        "key": trace.key,
        "plan": events[-1].plan,
    }
    return assemble("trace", ["trace"], trace.title, data)
