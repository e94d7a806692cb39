"""A decision tree as text, as a table and as a picture."""

import csv
import io
import re
from math import inf
from typing import NamedTuple

from planner.plans.policies.steps import GIVE_UP
from planner.support.wording import printable
from planner.views.diagram import Diagram, Edge, Look, Vertex
from planner.views.text.for_each import folded
from planner.views.text.lines import WIDEST, Line
from planner.views.tree.decisions import DONE, Decisions
from planner.views.tree.nodes import Condition, Node, condition_text

HEADING = "until the goal holds, take the first action that fits:"
LONGEST_UNRIVALLED = 60  # lines

# A spreadsheet would take it for a formula, a date or a truth, or would drop its apostrophe.
_NOT_TEXT = re.compile(
    r"(?!(0|[1-9]\d{0,8})$)(\s*[-=+@'#]|[\s($.]*\d|(true|false)$)", re.IGNORECASE
)


class Written(NamedTuple):
    tree: Node
    lines: list[Line]


def best_tree(decisions: Decisions) -> Written:
    """The plan's tree, and its text."""
    written = tree_within(decisions, inf)
    assert written is not None
    return written


def tree_within(decisions: Decisions, most: float) -> Written | None:
    """The same, or None past `most` leaves. A long tree gives way to a far shorter chain."""
    if (tree := decisions.tree(most)) is None:
        return None
    lines = tree_lines(tree)
    if len(lines) > LONGEST_UNRIVALLED:
        chain = decisions.chain(min(tree.leaves, LONGEST_UNRIVALLED + 2 * len(tree.actions())))
        rival = tree_lines(chain) if chain else lines
        if chain and 3 * len(rival) < 2 * len(lines) and all(len(x.text) <= WIDEST for x in rival):
            return Written(chain, rival)
    return Written(tree, lines)


def tree_lines(tree: Node, fold: bool = True) -> list[Line]:
    """The text. A line with an action has the `row` of its leaf for a step."""
    if tree.action == DONE:
        return [Line(0, DONE, "done")]
    lines = [Line(0, HEADING, "note")]
    for depth, condition, node in tree.walk():
        test = f"if {condition_text(condition)}:" if condition else "otherwise:"
        kind = "quit" if node.action == str(GIVE_UP) else "action"
        line = Line(depth + 1, f"{test} {node.action}", kind, node.row)
        if node.arms:
            lines.append(Line(depth + 1, test, "if"))
        elif node is tree:
            lines.append(line._replace(text=node.action))
        elif line.text.count(": ") == 1 and 4 * line.depth + len(line.text) <= WIDEST:
            lines.append(line)
        else:
            lines += Line(depth + 1, test, "if"), Line(depth + 2, node.action, kind, node.row)
    return folded(lines, len(tree.actions())) if fold else lines


def tree_csv(tree: Node) -> str:
    """A row for each leaf. The first row whose condition holds gives the action."""
    file, path = io.StringIO(), list[Condition]()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["rule", "condition", "action"])
    number = 0
    for depth, condition, node in tree.walk():
        path[depth:] = [condition]
        if not node.arms:
            number += 1
            texts = condition_text(_tightest(sum(path, ()))), node.action
            cells = [f"'{x}" if _NOT_TEXT.match(x) else x for x in map(printable, texts)]
            writer.writerow([number, *cells])
    return file.getvalue()


def _tightest(tests: Condition) -> Condition:
    """Without the bounds that a later one on the same number makes needless."""
    kept = {(id(x.part), at if x.part.spell else x.sign): x for at, x in enumerate(tests)}
    return tuple(kept.values())


def tree_diagram(tree: Node) -> Diagram:
    """A box for each test, with an arrow for yes and one for no, and a box for each leaf."""
    diagram = Diagram("plan", ordered=True)
    diagram.start = 0
    entries: list[tuple[int, str] | None] = [None]  # by depth, the arrow that the next box ends

    def add(depth: int, text: str, look: Look) -> int:
        box = diagram.add(Vertex("or", text, look=look))
        if entry := entries[depth]:
            diagram.edges.append(Edge(entry[0], box, entry[1]))
        return box

    looks: dict[str, Look] = {str(GIVE_UP): "lost", DONE: "goal"}
    for depth, condition, node in tree.walk():
        if condition:
            box = add(depth, f"{condition_text(condition)}?", "expanded")
            entries[depth:] = (box, "no"), (box, "yes")
        else:
            entries[depth + 1 :] = [entries[depth]]
        if not node.arms:
            add(depth + 1, node.action, looks.get(node.action, "step"))
    return diagram
