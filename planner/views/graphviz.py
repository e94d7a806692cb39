"""What every picture shares: escaping, a house style, rendering, saving and notebook display."""

import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from planner.support.errors import PlannerError, UsageError
from planner.support.files import FilePath, suffix_of, write_atomically
from planner.support.process import no_collections
from planner.support.wording import printable

if TYPE_CHECKING:
    import pydot

PICTURE_SUFFIXES = (".dot", ".gv", ".svg", ".png", ".pdf")
LONGEST_LABEL = 2000  # Graphviz cannot read a string of more than 16 KB
LARGEST_INLINE = 400  # nodes; a larger layout would keep a notebook waiting
LARGEST_RENDERED = 20_000
RENDER_SECONDS = 300  # a dense graph of a few hundred nodes can take hours
INLINE_SECONDS = 20

INK, MUTED = "#1f2933", "#8793a1"
ACCENT, ACCENT_FILL = "#1d4ed8", "#e3ecfd"
GOOD, GOOD_FILL = "#15803d", "#dcf5e3"
BAD, BAD_FILL = "#b91c1c", "#fde4e4"
AND_NODE: dict[str, Any] = {"shape": "circle", "label": '""', "width": 0.14, "height": 0.14}


class GraphvizError(PlannerError):
    """Graphviz is missing, or failed."""


def quote(text: object) -> str:
    """A quoted DOT string that Graphviz draws as this very text. Newlines break the line."""
    plain = str(text)
    if len(plain) > LONGEST_LABEL:
        plain = plain[:LONGEST_LABEL] + "..."
    lines = [
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in plain.replace("\r\n", "\n").split("\n")
    ]
    return '"' + "\\n".join(lines) + '"'


def wrapped(text: str, width: int = 44) -> str:
    """A long line broken between words, or between atoms, so that its node stays narrow."""
    if len(text) <= width or "\n" in text:
        return text
    joint = ") (" if ") (" in text else " "
    lines: list[str] = []
    for word in text.replace(joint, joint.replace(" ", "\n")).split("\n"):
        if lines and len(lines[-1]) + len(word) < width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return "\n".join(lines)


def new_graph(name: str, **attributes: Any) -> "pydot.Dot":
    """An empty directed graph in the house style. Give its nodes generated ids."""
    import pydot

    font: dict[str, Any] = {"fontname": "Helvetica", "fontcolor": INK}
    settings = {"nodesep": 0.4, "ranksep": 0.35, "pad": 0.15} | font | attributes
    graph = pydot.Dot(name, graph_type="digraph", **settings)
    graph.set_node_defaults(
        shape="box", style='"rounded,filled"', fillcolor="white", color=INK, height=0.4, **font
    )
    graph.set_edge_defaults(color=INK, arrowsize=0.7, fontsize=12, **font)
    return graph


def find_graphviz() -> str:
    """The path of the `dot` program."""
    import shutil

    program = shutil.which("dot")
    if program is None:
        raise GraphvizError(
            "pictures need Graphviz, and its `dot` program is not on the PATH: install it "
            "(apt install graphviz, brew install graphviz), or save a .dot file instead"
        )
    return program


def render(dot: str, kind: str, seconds: float | None = None, quiet: bool = False) -> bytes:
    """DOT text as an "svg", "png" or "pdf" picture."""
    import subprocess

    command = [find_graphviz(), f"-T{kind}", *(["-Gdpi=144"] if kind == "png" else [])]
    seconds = seconds or RENDER_SECONDS
    try:
        done = subprocess.run(command, input=dot.encode(), capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise GraphvizError(
            f"Graphviz found no layout in {seconds:g} seconds: save a .dot file and run `dot` on "
            "it yourself, or save a plan as .html"
        ) from None
    except OSError as error:
        raise GraphvizError(f"Graphviz did not start: {error}") from error
    said = done.stderr.decode(errors="replace").strip()[:2000]
    if done.returncode or not done.stdout:
        raise GraphvizError(f"Graphviz failed: {said or f'exit code {done.returncode}'}")
    if said and not quiet:
        warnings.warn(f"Graphviz: {said}", stacklevel=2)
    return done.stdout


class Drawable(ABC):
    """Define `to_pydot`, and get DOT text, picture files and display in notebooks."""

    __slots__ = ()

    @abstractmethod
    def to_pydot(self) -> "pydot.Dot":
        """The picture as a pydot graph."""

    def to_dot(self) -> str:
        with no_collections():  # pydot makes a few objects for each node
            return self.to_pydot().to_string()

    def save(self, path: FilePath) -> None:
        """Write a .dot, .svg, .png or .pdf file. A failure leaves an existing file as it was."""
        suffix = suffix_of(path)
        if suffix not in PICTURE_SUFFIXES:
            raise UsageError(f"cannot save {path}: use one of {', '.join(PICTURE_SUFFIXES)}")
        if suffix in (".dot", ".gv"):
            write_atomically(path, self.to_dot())
            return
        graph = self.to_pydot()
        if len(graph.get_nodes()) > LARGEST_RENDERED:
            raise GraphvizError(
                f"cannot draw {path}: more than {LARGEST_RENDERED:,} nodes are too many for a "
                "picture; save a .dot file, or a plan as .html"
            )
        write_atomically(path, render(graph.to_string(), suffix[1:]))

    def _repr_svg_(self) -> str | None:
        """None makes a notebook fall back to text."""
        graph = self.to_pydot()
        if len(graph.get_nodes()) > LARGEST_INLINE:
            return None
        try:
            return render(graph.to_string(), "svg", INLINE_SECONDS).decode()
        except GraphvizError:
            return None
