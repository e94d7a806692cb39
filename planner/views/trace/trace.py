"""`Trace`: the events of one search, and the files that it can be saved as."""

from planner.support.errors import UsageError
from planner.support.files import FilePath, suffix_of, write_atomically
from planner.support.wording import brief
from planner.views.diagram import Diagram
from planner.views.graphviz import PICTURE_SUFFIXES, Drawable, Picture, check_saving
from planner.views.trace.events import Recording

SUFFIXES = (".html", ".txt", *PICTURE_SUFFIXES)


class Trace(Recording, Drawable):
    """What a search did. `events` are in order, and build up a `diagram` whose root is vertex 0.

    A `truncated` trace lacks the events between its "truncated" and its "finish".
    """

    overview: Picture | None = None  # its picture, if that is not the last step's
    truncated = False

    def __repr__(self) -> str:
        return f"<Trace of {self.title}: {len(self.events):,} events>"

    def to_text(self) -> str:
        """A table with a row for each event."""
        from planner.views.trace.table import table

        return table(self)

    def to_diagram(self) -> Diagram:
        return (self.overview or self.step(len(self.events))).to_diagram()

    def to_html(self) -> str:
        """One self-contained page on which to step through the search."""
        from planner.views.trace.page import to_html

        return to_html(self)

    def step(self, number: int) -> Picture:
        """The picture of one step, with its sentence and table. Steps count from 1."""
        from planner.views.trace.table import caption

        if type(number) is not int or not 1 <= number <= len(self.events):
            raise UsageError(f"this trace has steps 1 to {len(self.events)}, not {brief(number)}")
        last = self.events[number - 1]
        shown = Diagram("trace", caption(self, number), ordered=True)
        shown.vertices = self.diagram.vertices[: last.vertex_count]
        shown.edges = self.diagram.edges[: last.edge_count]
        for event in self.events[:number]:
            for vertex, look, note in event.marks:
                shown.vertices[vertex] = shown.vertices[vertex]._replace(look=look, note=note)
            for edge, look in event.edge_marks:
                shown.edges[edge] = shown.edges[edge]._replace(look=look)
        return Picture(shown)

    def save(self, path: FilePath) -> None:
        """Write the page as .html, the table as .txt, or a picture as .dot, .svg, .png or .pdf."""
        check_trace_destination(path)
        if write := {".html": self.to_html, ".txt": self.to_text}.get(suffix_of(path)):
            write_atomically(path, write())
        else:
            super().save(path)

    def _repr_html_(self) -> str:
        from planner.views.notebook import shown

        return shown(self.title, self)


def check_trace_destination(path: FilePath) -> None:
    """Raise now what would keep a trace from being saved there."""
    if suffix_of(path) not in SUFFIXES:
        raise UsageError(f"cannot save a trace as {path}: end its name in {', '.join(SUFFIXES)}")
    check_saving(path)
