# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A plan's steps, read off the graph. Asking the problem again would take as long as the search."""

from planner.plans.policies.steps import GIVE_UP, GOAL, Branch, Step
from planner.search.odds.averages import Averages
from planner.support.vectors import NONE, IntColumn, Ints, RealColumn, ints


def reached(averages: Averages, choice: IntColumn) -> Ints:
    """The nodes, goals aside, that the choices lead to from the root, breadth first."""
    graph, nodes = averages.graph, Ints()
    seen = ints(graph.node_count, False)
    if not graph.is_goal(graph.root):
        seen[graph.root] = True
        nodes.push(graph.root)
    while nodes.has_next():
        graph.tick()
        action = choice[nodes.take()]
        if action != NONE:
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                outcome = graph.target[edge]
                if not seen[outcome] and not graph.is_goal(outcome):
                    seen[outcome] = True
                    nodes.push(outcome)
    return nodes


def overestimated(averages: Averages, choice: IntColumn, costs: RealColumn) -> int:
    """A node of the plan whose estimate is above its proved mean cost, or NONE."""
    nodes = reached(averages, choice)
    for place in range(nodes.size):
        if averages.graph.overestimates(nodes.items[place], costs[nodes.items[place]]):
            return nodes.items[place]
    return NONE


def steps_of(averages: Averages, choice: IntColumn) -> tuple[Step, ...]:
    graph, nodes, make = averages.graph, reached(averages, choice), tuple.__new__
    numbers = [GOAL] * graph.node_count
    for place in range(nodes.size):
        numbers[nodes.items[place]] = place
    steps = []
    for place in range(nodes.size):
        graph.tick()
        state, action = graph.states[nodes.items[place]], choice[nodes.items[place]]
        if action == NONE:
            steps.append(Step(state, GIVE_UP, ()))
            continue
        branches = []
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome, cost = graph.target[edge], _plain(averages.cost[edge])
            branches.append(make(Branch, (graph.states[outcome], cost, numbers[outcome])))
        steps.append(make(Step, (state, graph.problem_actions[action], tuple(branches))))
    return tuple(steps)


def _plain(cost: float) -> float:
    if cost == 1:
        return 1
    if cost < 1e15 and cost % 1 == 0:
        return int(cost)
    return cost
