"""`Diagram`: what every picture is made from, whether Graphviz or a page draws it."""

from typing import Any, Literal, NamedTuple, TypeAlias

# "or" is a state of a problem, and "and" one of its actions. The rest are positions of a game:
# a "leaf" is one in which no move was looked at.
Shape: TypeAlias = Literal["or", "and", "max", "min", "chance", "leaf"]
Look: TypeAlias = Literal[
    "open", "expanded", "step", "goal", "solved", "lost", "pruned", "loop", "best"
]

INK, MUTED = "#1f2933", "#8793a1"
ACCENT, ACCENT_FILL = "#1d4ed8", "#e3ecfd"
GOOD, GOOD_FILL = "#15803d", "#dcf5e3"
BAD, BAD_FILL = "#b91c1c", "#fde4e4"
LONGEST_SIGN = 2  # letters


class Style(NamedTuple):
    """How a look is drawn. More than colour differs, for grey hand-outs and the colour-blind."""

    name: str
    stroke: str
    fill: str
    width: float = 1.3
    dashed: bool = False
    badge: str = ""


STYLES: dict[Look, Style] = {
    "open": Style("not expanded", "#5d6b7a", "#ffffff", dashed=True),
    "expanded": Style("expanded", INK, "#ffffff"),
    "step": Style("step of the plan", ACCENT, ACCENT_FILL),
    "goal": Style("goal", GOOD, GOOD_FILL, 2.4, badge="★"),
    "solved": Style("solved", GOOD, GOOD_FILL, badge="✓"),
    "lost": Style("lost", BAD, BAD_FILL, badge="✗"),
    "pruned": Style("pruned", MUTED, "#eef1f5", dashed=True, badge="✂"),
    "loop": Style("loop", BAD, BAD_FILL, 1.6, dashed=True),
    "best": Style("chosen", ACCENT, ACCENT_FILL, 3),
}


class Turn(NamedTuple):
    """How a position of a game shows who moves: its heading, and its shapes in Graphviz."""

    heading: str
    sign: str
    box: str


TURNS: dict[Shape, Turn] = {
    "max": Turn("▲ MAX", "triangle", "box"),
    "min": Turn("▼ MIN", "invtriangle", "ellipse"),
    "chance": Turn("● chance", "circle", "diamond"),
}
SHAPE_OF_SIDE: dict[int | None, Shape] = {1: "max", -1: "min", 0: "chance", None: "leaf"}


class Vertex(NamedTuple):
    """`label` is a state as the problem describes it, or an action's name. `note` goes with it."""

    shape: Shape
    label: str
    state: Any = None  # None for an action, or for a move that was never made
    look: Look = "open"
    note: str = ""

    @property
    def is_sign(self) -> bool:
        """Whether it can be drawn as in the textbook: a bare triangle or circle around a name."""
        return self.shape in TURNS and len(self.label) <= LONGEST_SIGN


class Edge(NamedTuple):
    """From a state to an action, from an action to an outcome, or a move of a game."""

    source: int
    target: int
    label: str = ""
    look: Look = "expanded"
    width: float | None = None  # in place of its look's


class Diagram:
    """A directed graph with labels and looks. If it is `ordered`, edges keep their order."""

    def __init__(self, name: str, caption: str = "", ordered: bool = False) -> None:
        self.name, self.caption, self.ordered = name, caption, ordered
        self.vertices: list[Vertex] = []
        self.edges: list[Edge] = []
        self.start: int | None = None  # the vertex that an arrow from outside points to

    def add(self, vertex: Vertex) -> int:
        """The number of the new vertex."""
        self.vertices.append(vertex)
        return len(self.vertices) - 1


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
