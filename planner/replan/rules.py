"""From a closed controller to the ordered rules of a plan."""

from collections.abc import Mapping
from heapq import heappop, heappush
from typing import Any

from planner.plan import Plan
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from planner.replan.controller import RuleNode, Target, edges_into
from planner.replan.space import RuleSpace
from planner.support.graphs import distances_to


def reached_from(root: Target) -> list[RuleNode]:
    """The nodes that the root leads to, in breadth-first order."""
    nodes = [root] if isinstance(root, RuleNode) else []
    seen = set(nodes)
    for node in nodes:
        for follower in node.followers():
            if follower not in seen:
                seen.add(follower)
                nodes.append(follower)
    return nodes


def in_order(root: Target) -> list[RuleNode]:
    """The nodes that the root leads to, in an order that makes "first match wins" a solution."""
    nodes = reached_from(root)
    return by_worst_case(nodes) or _by_distance(nodes)


def plan_of(space: RuleSpace, order: list[RuleNode]) -> Plan[bytes, Any]:
    """The plan with a rule for each of these nodes, and its certificate."""
    return Plan.from_rules(space.task, space.criterion.guarantee, rules_of(space, order))


def rules_of(space: RuleSpace, order: list[RuleNode]) -> list[Rule]:
    places: dict[Target | None, int] = {node: place for place, node in enumerate(order)}
    return [
        Rule(
            tuple(sorted(node.condition)),
            node.action,
            tuple([places.get(target, GOAL) for target in node.targets]),
            space.regression.ranges_of(node),
        )
        for node in order
    ]


def cheapest_first(
    nodes: list[RuleNode], values: Mapping[Any, float], after_all: bool
) -> list[RuleNode]:
    """The nodes by value, as far as each can come after one of its targets, or after all."""
    sources, order = edges_into(nodes), []
    places = {node: place for place, node in enumerate(nodes)}
    waiting, ready = {}, list[tuple[float, int]]()
    for node in nodes:
        count = len(node.followers())
        waiting[node] = count if after_all else int(count == len(node.targets))
        if not waiting[node]:
            heappush(ready, (values[node], places[node]))
    while ready:
        order.append(nodes[heappop(ready)[1]])
        for source, _ in sources[order[-1]]:
            waiting[source] -= 1
            if not waiting[source]:
                heappush(ready, (values[source], places[source]))
    return order


def by_worst_case(nodes: list[RuleNode]) -> list[RuleNode]:
    """Sorted by worst-case cost and then depth; empty if the controller can loop."""
    sources, waiting = edges_into(nodes), {node: len(node.followers()) for node in nodes}
    ready = [node for node, count in waiting.items() if not count]
    worst: dict[Target | None, tuple[float, int]] = {}
    for node in ready:
        rests = [worst.get(target, (0, 0)) for target in node.targets]
        costs = [
            outcome.cost + sum(effect.cost for effect in outcome.conditional) + rest[0]
            for outcome, rest in zip(node.action.outcomes, rests, strict=True)
        ]
        worst[node] = (max(costs), 1 + max(depth for _, depth in rests))
        for source, _ in sources[node]:
            waiting[source] -= 1
            if not waiting[source]:
                ready.append(source)
    return sorted(ready, key=worst.__getitem__) if len(ready) == len(nodes) else []


def _by_distance(nodes: list[RuleNode]) -> list[RuleNode]:
    """Sorted by the fewest steps to the goal."""
    last = [node for node in nodes if len(node.followers()) < len(node.targets)]
    return list(distances_to(last, [(node, to) for node in nodes for to in node.followers()]))
