"""From a closed controller to the ordered rules of a plan."""

from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from planner.replan.controller import Node, Target


def as_rules(root: Target) -> list[Rule]:
    """The nodes that the root leads to, in an order that makes "first match wins" a solution."""
    nodes = [root] if isinstance(root, Node) else []
    sources: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for follower in node.followers():
            if follower not in sources:
                sources[follower] = []
                nodes.append(follower)
            sources[follower].append(node)
    order = _by_worst_case(sources) or _by_distance(sources)
    places: dict[Target | None, int] = {node: place for place, node in enumerate(order)}
    return [
        Rule(
            tuple(sorted(node.condition)),
            node.action,
            tuple([places.get(target, GOAL) for target in node.targets]),
        )
        for node in order
    ]


def _by_worst_case(sources: dict[Node, list[Node]]) -> list[Node]:
    """Sorted by worst-case cost and then depth; empty if the controller can loop."""
    waiting = {node: len(node.followers()) for node in sources}
    ready = [node for node, count in waiting.items() if not count]
    worst: dict[Target | None, tuple[float, int]] = {}
    for node in ready:
        rests = [worst.get(target, (0, 0)) for target in node.targets]
        costs = [
            outcome.cost + sum(effect.cost for effect in outcome.conditional) + rest[0]
            for outcome, rest in zip(node.action.outcomes, rests, strict=True)
        ]
        worst[node] = (max(costs), 1 + max(depth for _, depth in rests))
        for source in sources[node]:
            waiting[source] -= 1
            if not waiting[source]:
                ready.append(source)
    return sorted(ready, key=worst.__getitem__) if len(ready) == len(sources) else []


def _by_distance(sources: dict[Node, list[Node]]) -> list[Node]:
    order = [node for node in sources if len(node.followers()) < len(node.targets)]
    seen = set(order)
    for node in order:
        for source in sources[node]:
            if source not in seen:
                seen.add(source)
                order.append(source)
    return order
