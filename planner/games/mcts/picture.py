"""The top of a Monte Carlo tree as a picture."""

from typing import TYPE_CHECKING, Any

from planner.games.mcts.node import MctsNode
from planner.games.mcts.tree import MctsTree
from planner.views.graphviz import ACCENT_FILL, MUTED, Drawable, new_graph, quote

if TYPE_CHECKING:
    import pydot

SHAPES = {1: "box", -1: "ellipse", 0: "diamond"}


class TreePicture(Drawable):
    """Each node shows wins/visits for the player who chose it, and what is proved for MAX.

    MAX moves in boxes, MIN in ellipses and chance in diamonds. The root, and a chance event,
    count for the player who decided last, or else next. Later searches do not change the picture.
    """

    def __init__(self, tree: MctsTree, depth: int, width: int) -> None:
        self._nodes: list[dict[str, Any]] = []
        self._edges: list[tuple[int, int, dict[str, Any]]] = []
        queue = [(tree.root, tree.root.mover or 1, 0)]
        for place, (node, chooser, level) in enumerate(queue):
            self._nodes.append(_look(tree, node, chooser))
            shown = [child for child in node.children or () if child.opened and level < depth]
            shown.sort(
                key=lambda child: (
                    child.lower < child.upper or node.lower < node.upper,
                    -child.visits,
                )
            )
            for child in shown[:width]:
                label = tree.evaluator.game.describe_action(node.state, child.action)
                if not node.mover:
                    label += f" ({child.prior:.3g})"
                weight = round(1 + 3 * child.visits / max(node.visits, child.visits, 1), 1)
                self._edges.append((place, len(queue), {"label": quote(label), "penwidth": weight}))
                queue.append((child, node.mover or chooser, level + 1))
            if len(shown) > width:
                more = quote(f"{len(shown) - width} more")
                self._nodes[place] |= {"xlabel": more, "color": MUTED}

    def to_pydot(self) -> "pydot.Dot":
        import pydot

        graph = new_graph("mcts", ordering="out")
        for place, look in enumerate(self._nodes):
            graph.add_node(pydot.Node(f"n{place}", **look))
        for parent, child, look in self._edges:
            graph.add_edge(pydot.Edge(f"n{parent}", f"n{child}", **look))
        return graph


def wins(tree: MctsTree, node: MctsNode, chooser: int) -> float:
    evaluator = tree.evaluator
    return (
        node.visits / 2 + chooser * (node.score - node.visits * evaluator.draw()) / evaluator.span()
    )


def _look(tree: MctsTree, node: MctsNode, chooser: int) -> dict[str, Any]:
    label = f"{round(wins(tree, node, chooser), 1) + 0:.12g}/{node.visits}"
    look = {"shape": SHAPES[node.mover]}
    if node.lower == node.upper:
        label += f"\nproved {node.lower:g}"
        look = {"shape": SHAPES[node.mover] if node.mover or node.children else "plaintext"}
        look["fillcolor"] = quote(ACCENT_FILL)
    return look | {"label": quote(label)}
