"""A plan's decision tree, as the lines of its page."""

from typing import Any

from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.views.tree.decisions import Decisions
from planner.views.tree.forms import tree_lines
from planner.views.tree.nodes import Node

MOST_LEAVES = 500
LARGEST_PLAN = 10_000  # steps; a tree for more would keep the page waiting
MOST_RULES = 200


def tree_data(policy: Policy, graph: PolicyGraph | None) -> dict[str, Any] | None:
    """The `lines`, and by step the leaf that it comes to. None if the tree would be too large.

    A controller has none, as its text already goes from percept to percept.
    """
    if policy.controller is not None or len(policy) > (LARGEST_PLAN if graph else MOST_RULES):
        return None
    if (tree := Decisions(policy).tree(MOST_LEAVES)) is None:
        return None
    lines = [(x.depth, x.text, x.kind, x.step) for x in tree_lines(tree, fold=False)]
    has_parts = policy.ground is not None or policy.words.splits(policy.initial)
    leaves = graph and [_leaf(tree, step.state) for step in graph.steps]
    return {"lines": lines, "leafOf": leaves, "hasParts": has_parts}


def _leaf(node: Node, state: Any) -> int:
    while node.arms:
        for condition, child in node.arms:
            if all(test.passes(test.part.read(state)) for test in condition):
                node = child
                break
    return node.row
