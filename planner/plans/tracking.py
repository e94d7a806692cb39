"""What an agent that sees only percepts knows as its run goes on, and as its task changes."""

from contextlib import suppress
from typing import Any

from planner.model.hidden import HiddenProblem, as_hidden
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL
from planner.support.errors import StateNotCovered

MOST_BELIEFS = 2000  # that are followed for a plan file, beyond one for each node

Hidden = HiddenProblem[Any, Any]


def with_known(controller: Controller) -> Controller:
    """The controller, with the observed atoms that cannot be otherwise added to each arm.

    An arm tests only what tells it from the others, and without its task a plan would not notice
    that the rest is not as it must be.
    """
    problem, nodes = as_hidden(controller.problem), list(controller.nodes)
    if not problem or all(len(a.seen) == len(n.observed or ()) for n in nodes for a in n.arms):
        return controller
    sure: dict[tuple[int, int], set[tuple[str, bool]]] = {}  # by node and target
    pairs = [(0, problem.initial)]
    met = set(pairs)
    for number, belief in pairs:
        node = nodes[number]
        if len(met) > MOST_BELIEFS + len(nodes) or node.action not in problem.actions(belief):
            return controller
        for true, after in problem.whole_percepts(belief, node.action):
            with suppress(StateNotCovered):
                target = controller.following(number, true)
                literals = {(atom, atom in true) for atom in node.observed or ()}
                sure.setdefault((number, target), literals).intersection_update(literals)
                if target != GOAL and (target, after) not in met:
                    met.add((target, after))
                    pairs.append((target, after))
    for number, node in enumerate(nodes):
        known = [sure.get((number, arm.target), set()).difference(arm.seen) for arm in node.arms]
        arms = [a._replace(known=tuple(sorted(k))) for a, k in zip(node.arms, known, strict=True)]
        nodes[number] = node._replace(arms=tuple(arms))
    return Controller(problem, nodes, by_facts=True)


def from_node(controller: Controller, first: int, problem: Hidden) -> Controller:
    """The rest of the controller, which starts at this node."""
    order = [] if first == GOAL else [first]
    places, nodes = {GOAL: GOAL} | dict.fromkeys(order, 0), []
    for number in order:
        node = controller.nodes[number]
        for arm in node.arms:
            if arm.target not in places:
                places[arm.target] = len(order)
                order.append(arm.target)
        arms = tuple([arm._replace(target=places[arm.target]) for arm in node.arms])
        nodes.append(node._replace(arms=arms))
    return Controller(problem, nodes, controller.by_facts, controller.keyed)
