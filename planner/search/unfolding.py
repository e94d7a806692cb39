# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Reads a plan off the explored graph. It takes `choice[node]`, and gives up where that is NONE."""

from typing import Any

from planner.plans.policies.steps import GIVE_UP, Step, StepColumns
from planner.search.graph import Graph
from planner.support.vectors import NONE, IntColumn, Ints, RealColumn, ints, reals


def reached(graph: Graph, choice: IntColumn) -> Ints:
    """The nodes, goals aside, that the choices lead to from the root, breadth first."""
    nodes, seen = Ints(), ints(graph.node_count, False)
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


def choices_of(graph: Graph, choice: IntColumn) -> dict[Any, Any]:
    """The action, or GIVE_UP, in each state that the plan reaches."""
    nodes, choices = reached(graph, choice), {}
    for place in range(nodes.size):
        node = nodes.items[place]
        action = choice[node]
        state = graph.expander.state(node)
        choices[state] = GIVE_UP if action == NONE else graph.problem_actions[action]
    return choices


def columns_of(graph: Graph, choice: IntColumn) -> StepColumns:
    """The plan's steps. Asking the problem for them again would take as long as the search."""
    nodes, places = reached(graph, choice), ints(graph.node_count, NONE)
    count, edges = nodes.size, 0
    for place in range(count):
        places[nodes.items[place]], action = place, choice[nodes.items[place]]
        if action != NONE:
            edges += graph.end_of_outcomes[action] - graph.first_outcome[action]
    arrays = ints(count, 0), ints(edges - 1, 0), reals(edges - 1, 0.0)
    starts, targets, costs = arrays
    states, actions, edges = [], [], 0
    for place in range(count):
        action = choice[nodes.items[place]]
        actions.append(GIVE_UP if action == NONE else graph.problem_actions[action])
        if action != NONE:
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                outcome = graph.target[edge]
                if places[outcome] == NONE:
                    places[outcome] = nodes.size
                    nodes.push(outcome)
                targets[edges], costs[edges] = places[outcome], graph.cost(edge)
                edges += 1
        starts[place + 1] = edges
    for place in range(nodes.size):
        graph.tick()
        states.append(graph.expander.state(nodes.items[place]))
    return StepColumns(states, actions, *arrays)


def changed_answer(graph: Graph, choice: IntColumn, steps: tuple[Step, ...]) -> int:
    """A node whose step has other outcomes than the graph has for it, or NONE."""
    for state, _, branches in steps:
        node = graph.node_of(state)
        outcomes = [graph.node_of(branch[0]) for branch in branches]
        known = graph.outcomes(choice[node])
        if outcomes != known and set(outcomes) != set(known):
            return node
    return NONE


def worst_costs(graph: Graph, choice: IntColumn) -> RealColumn:
    """By node of a strong plan: the cost of its dearest run from there."""
    costs, stack = reals(graph.node_count, -1.0), Ints()
    stack.push(graph.root)
    while stack.size:
        graph.tick()
        node = stack.pop()
        if node < 0:  # it was stacked again as ~node, to come after its outcomes
            node, action = ~node, choice[~node]
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                costs[node] = max(costs[node], graph.cost(edge) + costs[graph.target[edge]])
        elif costs[node] < 0:
            costs[node] = 0.0
            if not graph.is_goal(node):
                stack.push(~node)
                action = choice[node]
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    stack.push(graph.target[edge])
    return costs


def overestimated(graph: Graph, choice: IntColumn, costs: RealColumn) -> int:
    """A node of the plan whose estimate is above the plan's cost from there, or NONE."""
    nodes = reached(graph, choice)
    for place in range(nodes.size):
        if graph.overestimates(nodes.items[place], costs[nodes.items[place]]):
            return nodes.items[place]
    return NONE
