"""The top of a Monte Carlo tree as a picture."""

from planner.games.mcts.node import MctsNode
from planner.games.mcts.tree import MctsTree
from planner.views.diagram import SHAPE_OF_SIDE, Diagram, Edge, Vertex
from planner.views.graphviz import Picture


def tree_picture(tree: MctsTree, depth: int, width: int) -> Picture:
    """Each node shows wins/visits for the player who chose it, and what is proved for MAX.

    The root, and a chance event, count for the player who decided last, or else next.
    """
    diagram = Diagram("mcts", ordered=True)
    queue = [(tree.root, tree.root.mover or 1, 0)]
    for place, (node, chooser, level) in enumerate(queue):
        shown = [child for child in node.children or () if child.opened and level < depth]
        shown.sort(key=lambda child: (not (_is_proved(child) and _is_proved(node)), -child.visits))
        diagram.add(_vertex(tree, node, chooser, left_out=len(shown[width:])))
        for child in shown[:width]:
            label = str(tree.evaluator.game.describe_action(node.state, child.action))
            if not node.mover:
                label += f" ({child.prior:.3g})"
            weight = round(1 + 3 * child.visits / max(node.visits, child.visits, 1), 1)
            diagram.edges.append(Edge(place, len(queue), label, width=weight))
            queue.append((child, node.mover or chooser, level + 1))
    return Picture(diagram)


def wins(tree: MctsTree, node: MctsNode, chooser: int) -> float:
    """The node's wins for this side, with a draw as half a win."""
    evaluator = tree.evaluator
    return (
        node.visits / 2 + chooser * (node.score - node.visits * evaluator.draw()) / evaluator.span()
    )


def _is_proved(node: MctsNode) -> bool:
    return node.lower >= node.upper


def _vertex(tree: MctsTree, node: MctsNode, chooser: int, left_out: int) -> Vertex:
    label = f"{round(wins(tree, node, chooser), 1) + 0:.12g}/{node.visits}"
    if left_out:
        label += f"\n({left_out} more)"
    if not _is_proved(node):
        return Vertex(SHAPE_OF_SIDE[node.mover], label, look="expanded")
    shape = SHAPE_OF_SIDE[node.mover] if node.mover or node.children else "leaf"
    return Vertex(shape, label, look="solved", note=f"proved {node.lower:g}")
