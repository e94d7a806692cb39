"""Plans and explored graphs as networkx graphs."""

from typing import Any

import networkx

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.views.outline import outline, shares
from planner.views.pictures import FIRST_MATCH


def plan_network(policy: Policy) -> "networkx.DiGraph[Any]":
    graph = policy.graph()
    if graph is None:
        return _rule_network(policy.shown)
    steps = policy.given_steps(graph.steps)
    network: networkx.DiGraph[Any] = networkx.DiGraph()
    for node, step in enumerate(steps):
        network.add_node(node, state=step.state, action=step.action, goal=False)
        if graph.objective:
            network.add_node(node, value=graph.value(node), gives_up=not step.branches)
    network.add_node("goal", goal=True)
    for node, (step, fork) in enumerate(zip(steps, outline(graph), strict=True)):
        chances = shares(graph, node, [branch.target for branch in step.branches])
        for condition, target, *_ in fork.arms:
            branches = [branch for branch in step.branches if branch.target == target]
            network.add_edge(
                node,
                "goal" if target == GOAL else target,
                condition=condition,
                outcomes=tuple(branch.outcome for branch in branches),
                cost=max(branch.cost for branch in branches),
                **({"probability": chances[target]} if chances else {}),
            )
    return network


def _rule_network(policy: Policy) -> "networkx.DiGraph[Any]":
    network: networkx.DiGraph[Any] = networkx.DiGraph(note=FIRST_MATCH)
    for number, rule in enumerate(policy.rules):
        condition = tuple(policy.tests(rule))
        network.add_node(number, condition=condition, action=rule.action, goal=False)
        if policy.objective:
            network.add_node(number, gives_up=rule.action is GIVE_UP)
    network.add_node("goal", goal=True)
    for number, rule in enumerate(policy.rules):
        network.add_edges_from((number, "goal" if to == GOAL else to) for to in rule.targets or ())
    return network


def explored_network(explored: Any, chosen: dict[int, Any]) -> "networkx.DiGraph[Any]":
    """`chosen` has, for each state of the plan, the place of its connector or `GIVE_UP`."""
    network: networkx.DiGraph[Any] = networkx.DiGraph()
    for number, state in enumerate(explored.states):
        connectors = explored.connectors[number]
        network.add_node(
            number,
            kind="or",
            state=state,
            goal=number in explored.goals,
            expanded=connectors is not None,
            in_plan=number in chosen,
            **({"gives_up": True} if chosen.get(number) is GIVE_UP else {}),
        )
        for place, (action, outcomes) in enumerate(connectors or ()):
            fork = number, place
            network.add_node(fork, kind="and", action=action, in_plan=chosen.get(number) == place)
            network.add_edge(number, fork)
            network.add_edges_from((fork, outcome) for outcome in outcomes)
    return network
