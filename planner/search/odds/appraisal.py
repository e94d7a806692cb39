"""Two uses of the same core on a graph of one's own: pricing a plan, and cheapening one."""

from array import array
from math import inf
from typing import Any

import attrs

from planner.factored.problem import costs_as_ground
from planner.model.contract import unrepeatable
from planner.model.criteria import EXPECTED_COST, Criterion
from planner.model.offers import Odds
from planner.model.problem import Problem
from planner.plans.plan import Plan
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from planner.search.graph import Graph
from planner.search.odds.averages import Averages
from planner.search.odds.bounds import Bounds
from planner.search.odds.outlooks import at_worst
from planner.search.request import Request, plain_request
from planner.support.limits import Limits, share_of
from planner.support.vectors import NONE, IntColumn

ROUGH = 1e-7
MOST_WEIGHED = 40_000  # outcomes; farther from the start, the first aim has to do
TIE = 1e-8  # chances that agree to this share count as equal

Outcomes = list[tuple[int, float, float]]  # target, chance and cost


class _Table(Problem[int, int]):
    """Numbered states and actions. The goal is `GOAL`."""

    def __init__(self, initial: int, options: dict[int, dict[int, Outcomes]]) -> None:
        self.initial, self._options = initial, options

    def actions(self, state: int) -> list[int]:
        return list(self._options.get(state, ()))

    def results(self, state: int, action: int) -> list[int]:
        return [target for target, _, _ in self._options[state][action]]

    def is_goal(self, state: int) -> bool:
        return state == GOAL

    def _priced_chances(self, state: int, action: int) -> Outcomes:
        return self._options[state][action]

    def solved(self, limits: Limits, hurried: bool = False) -> dict[int, tuple[float, int]]:
        """For each state that is sure to arrive: a bound on its mean cost, and its action."""
        graph = Graph(plain_request(self, EXPECTED_COST, share_of(limits), None))
        averages, node = Averages(graph), 0
        graph.start()
        while node < graph.node_count:
            if graph.is_tip(node):
                graph.expand(node)
            node += 1
        bounds, graph.expander = at_worst(averages, ROUGH, hurried), None
        return {
            state: (bounds.upper[node], graph.problem_actions[bounds.choice[node]])
            for node, state in enumerate(graph.states)
            if bounds.choice[node] != NONE
        }


def mean_costs(rows: list[Outcomes], limits: Limits) -> list[float]:
    """From each step of a sure plan, which starts at the first: a quick upper bound, or inf."""
    found = _Table(0, {number: {0: row} for number, row in enumerate(rows)}).solved(limits, True)
    return [found[number][0] if number in found else inf for number in range(len(rows))]


def recast(plan: Plan[Any, Any], criterion: Criterion) -> Plan[Any, Any]:
    """The same choices, as a plan of this criterion."""
    task, guarantee, objective = plan.policy.task, criterion.guarantee, criterion.objective
    if task is None or plan.rules is None:
        return Plan.from_policy(plan.problem, guarantee, plan.policy.action, objective=objective)
    return Plan.from_rules(task, guarantee, plan.rules, objective=objective)


def appraised(plan: Plan[Any, Any], request: Request) -> tuple[Plan[Any, Any], float]:
    """A sure plan as one of the request's criterion, with a bound on its mean cost, or inf."""
    criterion, problem, task = request.criterion, plan.problem, plan.policy.task
    if task is None or plan.rules is None:
        odds, options = Odds(problem), {}
        for number, (state, action, branches) in enumerate(plan.steps):
            targets = {branch.outcome: branch.target for branch in branches}
            outcomes = odds.of(state, action)
            if targets.keys() != {outcome for outcome, _, _ in outcomes}:
                raise unrepeatable(state)
            options[number] = {0: [(targets[to], chance, cost) for to, chance, cost in outcomes]}
        cost = _Table(0, options).solved(request.limits)[0][0] if options else 0.0
        return recast(plan, criterion), cost
    rules, cost, start = plan.rules, inf, plan.policy.start
    plain = costs_as_ground(task) and Odds(task).priced is not None
    if plain and rules and start is not None and all(rule.action.draw is None for rule in rules):
        rules, cost = _cheapest_first(rules, start, request.limits)
    return Plan.from_rules(task, criterion.guarantee, rules, objective=criterion.objective), cost


def _cheapest_first(
    rules: tuple[Rule, ...], start: int, limits: Limits
) -> tuple[tuple[Rule, ...], float]:
    """Sorted by mean cost, a rule can be pre-empted only by one that is no dearer."""
    options = {
        number: {
            0: [
                (target, outcome.chance, outcome.cost + sum(e.cost for e in outcome.conditional))
                for outcome, target in zip(rule.action.outcomes, rule.targets or (), strict=True)
            ]
        }
        for number, rule in enumerate(rules)
    }
    values = _Table(start, options).solved(limits)
    order = sorted(values, key=lambda number: (values[number][0], number))
    places = {GOAL: GOAL} | {number: place for place, number in enumerate(order)}
    targets = [tuple([places[to] for to in rules[number].targets or ()]) for number in order]
    if any(min(own) >= place for place, own in enumerate(targets)):
        return rules, inf  # with free steps, that order need not be a certificate
    ordered = [attrs.evolve(rules[n], targets=own) for n, own in zip(order, targets, strict=True)]
    return tuple(ordered), values[start][0]


def cheapest_as_likely(averages: Averages, likeliest: Bounds) -> IntColumn:
    """Among the actions that keep the chance, the least mean cost over the runs that arrive."""
    graph, options, weighed = averages.graph, {}, 0
    choice, values = array("i", memoryview(likeliest.choice)), memoryview(likeliest.upper)
    targets, solved = memoryview(graph.target), memoryview(graph.solved)
    shares, costs = memoryview(averages.chance), memoryview(averages.cost)
    prices = memoryview(averages.price)
    firsts, waiting, seen = memoryview(graph.first_outcome), [graph.root], {graph.root, GOAL}
    for node in waiting:
        graph.limits.check()
        options[node] = own = dict[int, Outcomes]()
        for action in graph.actions(node) if weighed < MOST_WEIGHED else [choice[node]]:
            edges = range(firsts[action], firsts[action + 1])
            weights = {edge: -shares[edge] * values[targets[edge]] for edge in edges}
            weighed += len(edges)
            keeps = sum(weights.values()) >= -values[node] * (1 - TIE)
            if solved[node]:
                keeps = all(solved[targets[edge]] for edge in edges)
            if (keeps or action == choice[node]) and any(weights.values()):
                retries = max(prices[action] - sum(shares[e] * costs[e] for e in edges), 0.0)
                own[action] = [
                    (GOAL if graph.is_goal(targets[e]) else targets[e], weight, costs[e] + retries)
                    for e, weight in weights.items()
                    if weight
                ]
                waiting += {target for target, _, _ in own[action]} - seen
                seen.update([target for target, _, _ in own[action]])
        if weighed > 3 * MOST_WEIGHED:
            return choice
    for node, (_, action) in _Table(graph.root, options).solved(graph.limits).items():
        choice[node] = action
    return choice
