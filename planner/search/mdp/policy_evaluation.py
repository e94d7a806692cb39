"""Policy evaluation: the mean cost of a given plan, by the same core on a graph of its own."""

from math import inf

import attrs

from planner.dynamics import Dynamics
from planner.model.contract import unrepeatable
from planner.model.criteria import EXPECTED_COST
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL, Step
from planner.search.graph import Graph
from planner.search.mdp.tips import pessimistic_bounds
from planner.search.solver import Request
from planner.support.limits import Limits, share_of
from planner.support.vectors import NONE

TOLERANCE = 1e-7

Outcomes = list[tuple[int, float, float]]  # target, chance and cost
Options = dict[int, dict[int, Outcomes]]  # by numbered state and action; the goal is `GOAL`


def _solved(
    initial: int, options: Options, limits: Limits, hurried: bool = False
) -> dict[int, tuple[float, int]]:
    """For each state that is sure to arrive: a bound on its mean cost, and its best action."""
    table = Dynamics.of_functions(
        initial,
        actions=lambda state: list(options.get(state, ())),
        outcomes=lambda state, action: options[state][action],
        is_goal=GOAL.__eq__,
    )
    graph = Graph(Request(table, EXPECTED_COST, share_of(limits)))
    graph.start()
    graph.expand_breadth_first()
    bounds = pessimistic_bounds(graph, TOLERANCE, hurried)
    return {
        state: (bounds.upper[node], graph.problem_actions[bounds.choice[node]])
        for node, state in enumerate(graph.states)
        if bounds.choice[node] != NONE
    }


def mean_costs(rows: list[Outcomes], limits: Limits) -> list[float]:
    """From each step of a sure plan, which starts at the first: a quick upper bound, or inf."""
    found = _solved(0, {number: {0: row} for number, row in enumerate(rows)}, limits, True)
    return [found[number][0] if number in found else inf for number in range(len(rows))]


def mean_cost_of_steps(steps: tuple[Step, ...], dynamics: Dynamics, limits: Limits) -> float:
    """An upper bound on the mean cost of a sure plan."""
    options: Options = {}
    for number, (state, action, branches) in enumerate(steps):
        targets = {branch.outcome: branch.target for branch in branches}
        outcomes = dynamics.odds(state, action)
        if targets.keys() != {outcome for outcome, _, _ in outcomes}:
            raise unrepeatable(state)
        options[number] = {0: [(targets[to], chance, cost) for to, chance, cost in outcomes]}
    return _solved(0, options, limits)[0][0] if options else 0.0


def cheapest_first(
    rules: tuple[Rule, ...], start: int, limits: Limits
) -> tuple[tuple[Rule, ...], float]:
    """Certified rules in the order of their mean costs, and a bound on that of the plan, or inf.

    In that order, a rule can be pre-empted only by one that is no dearer.
    """
    options = {
        number: {
            0: [
                (target, outcome.chance, outcome.cost + sum(e.cost for e in outcome.conditional))
                for outcome, target in zip(rule.action.outcomes, rule.targets or (), strict=True)
            ]
        }
        for number, rule in enumerate(rules)
    }
    values = _solved(start, options, limits)
    order = sorted(values, key=lambda number: (values[number][0], number))
    places = {GOAL: GOAL} | {number: place for place, number in enumerate(order)}
    targets = [tuple([places[to] for to in rules[number].targets or ()]) for number in order]
    if any(min(own) >= place for place, own in enumerate(targets)):
        return rules, inf  # with free steps, that order need not be a certificate
    ordered = [attrs.evolve(rules[n], targets=own) for n, own in zip(order, targets, strict=True)]
    return tuple(ordered), values[start][0]
