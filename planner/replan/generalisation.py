"""From a plan that lists its states to certified rules that cost no more.

Each step is regressed, together with what keeps its price as it is. So a rule is worth at most the
value of its step, in every state that it matches. The rules come in the order of those values, and
one can therefore be pre-empted only by another that is no dearer.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

from planner.dynamics import Trust
from planner.model.criteria import WORST_DEPTH, Criterion
from planner.plan import Plan
from planner.plans.policies.chain import Chain, TooTangled
from planner.plans.policies.steps import GIVE_UP, GOAL, Bounds, Step, worst_cases
from planner.replan.controller import RuleNode, Target, settle
from planner.replan.rules import cheapest_first, reached_from, rules_of
from planner.replan.space import RuleSpace
from planner.support.limits import Limits
from planner.support.process import no_collections

ROUNDING = "%.11g"  # steps whose values agree so far may share a rule
MOST_TRIED = 8  # rules of a step's action and value that are tried on it, the latest first


def as_rules(plan: Plan[bytes, Any], criterion: Criterion, limits: Limits) -> Plan[bytes, Any]:
    """Certified rules that are as good by the criterion; or the plan, if there can be none.

    There is no certificate for a plan that gives up, nor for what a subclass of `Task` overrides.
    """
    task, steps = plan.policy.task, plan.steps
    if task is None or not steps or plan.policy.dynamics.trust < Trust.ODDS:
        return plan
    if any(step.action is GIVE_UP for step in steps):
        return plan
    space = RuleSpace(task, criterion, limits)
    with no_collections():
        valued = _by_mean(space, steps) if criterion.retries else _by_worst(steps, criterion)
        if valued is None:
            return plan
        root, values = _controller(space, steps, *valued)
        order = cheapest_first(list(values), values, after_all=not criterion.retries)
        rules = rules_of(space, _distinct(order, root))
    ruled = Plan.from_rules(task, plan.guarantee, rules, objective=plan.objective)
    if not criterion.retries and criterion is not WORST_DEPTH:
        # A certificate bounds a cost that reads the state only loosely.
        cost, depth = ruled.policy.bounds
        ruled.policy.bounds = Bounds(min(cost, values[root]), depth)
    return ruled


Valued = tuple[Sequence[float], list[list[int]]]  # and the components, each after those it leads to


def _by_mean(space: RuleSpace, steps: Sequence[Step]) -> Valued | None:
    places, odds = {step.state: n for n, step in enumerate(steps)}, space.task.transitions.odds
    rows = [
        [(places.get(to, GOAL), chance, cost) for to, chance, cost in odds(state, action)]
        for state, action, _ in steps
    ]
    try:
        chain = Chain(rows, space.limits)
    except TooTangled:
        return None
    if chain.probability(0) < 1:
        return None
    order, ends = list(chain.order.in_order(False)), [0, *chain.ends.in_order(False)]
    values = [chain.expected_cost(place) for place in range(len(steps))]
    return values, [order[start:end] for start, end in pairwise(ends)]


def _by_worst(steps: Sequence[Step], criterion: Criterion) -> Valued | None:
    if (figures := worst_cases(steps)) is None:
        return None
    costs, depths = figures
    order = sorted(range(len(steps)), key=depths.__getitem__)
    return depths if criterion is WORST_DEPTH else costs, [[place] for place in order]


def _controller(
    space: RuleSpace, steps: Sequence[Step], values: Sequence[float], components: list[list[int]]
) -> tuple[RuleNode, dict[RuleNode, float]]:
    """The root, and the value of each node. A step that an equal node covers needs no other."""
    regression, goal = space.regression, space.ground.goal
    targets: dict[bytes, Target] = {}
    closed: dict[Hashable, list[RuleNode]] = {}
    worth: dict[RuleNode, float] = {}
    for component in components:
        made = []
        for place in component:
            space.limits.check()
            state, action, _ = steps[place]
            equals = closed.setdefault((action.index, ROUNDING % values[place]), [])
            for node in equals[: -MOST_TRIED - 1 : -1]:
                if regression.meets(state, node):
                    break
            else:
                node = RuleNode(space, state, action, 0)
                if space.criterion is not WORST_DEPTH:
                    regression.fix_price(node, action, state, space.criterion.retries)
                worth[node] = values[place]
                made.append((node, equals))
            targets[state] = node
        for node, equals in made:
            for state in node.successors:
                if state not in targets:
                    targets[state] = Target(space, goal, state)
            node.targets = [targets[state] for state in node.successors]
            equals.append(node)
        if len(made) == 1 and (node := made[0][0]) not in node.targets:
            for outcome in range(len(node.targets)):
                node.strengthen(space, outcome)
        elif made:
            settle(space, [node for node, _ in made])
    root = targets[steps[0].state]
    assert isinstance(root, RuleNode)
    return root, worth


def _distinct(order: list[RuleNode], root: RuleNode) -> list[RuleNode]:
    """The nodes that are still reached once each gives way to the first with its condition."""
    firsts: dict[Hashable, RuleNode] = {}
    instead: dict[Target | None, RuleNode] = {}
    for node in order:
        key = frozenset(node.condition), frozenset(node.ranges.values())
        if (first := firsts.setdefault(key, node)) is not node:
            instead[node] = first
    for node in firsts.values() if instead else ():
        node.targets = [instead.get(target, target) for target in node.targets]
    reached = set(reached_from(instead.get(root, root)))
    return [node for node in order if node in reached]
