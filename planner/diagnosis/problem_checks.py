"""A check that a problem keeps the contract of `Problem`."""

import math
from itertools import islice
from typing import Any, NamedTuple

from planner.dynamics import Dynamics
from planner.model import contract
from planner.model.aima import warn_of_ignored
from planner.model.criteria import STRONG_CYCLIC
from planner.model.problem import Problem
from planner.search.expansion import ENDLESS_REPEATS
from planner.search.graph import ROUNDING, Graph
from planner.search.labelling import prove_cyclic
from planner.search.solver import Request
from planner.search.worst_case import StrongValues
from planner.support.errors import LimitReached, ModelError
from planner.support.limits import Limits
from planner.support.wording import brief


class Checked(NamedTuple):
    """How many states were checked, and whether those are all that can be reached."""

    states: int
    complete: bool


def check_problem(problem: Problem[Any, Any], *, max_states: int = 10_000) -> Checked:
    """Try the problem's methods on the `max_states` states nearest to its initial one.

    Raises `ModelError`, with the state, the action and the mend, at the first fault: an
    unhashable state, an action with no outcome, a cost that is negative or not finite, a single
    state where a collection is due, an answer that changes, or a heuristic that overestimates.
    Nothing is reported that is not a fault, even if the check is not complete.
    """
    contract.require_problem(problem)
    warn_of_ignored(problem, stacklevel=2)
    most = int(min(Limits(max_states=max_states).max_states, 2**31))
    # The limit is only for an expansion that never ends.
    graph = Graph(
        Request(Dynamics(problem), STRONG_CYCLIC, Limits(max_states=most + ENDLESS_REPEATS))
    )
    graph.start()
    node = 0
    while node < min(len(graph.states), most) and len(graph.states) <= most + ENDLESS_REPEATS // 2:
        if graph.is_tip(node):
            _expand_twice(graph, node)
        node += 1
    _check_heuristic(graph, node)
    return Checked(node, node == len(graph.states))


def _expand_twice(graph: Graph, node: int) -> None:
    problem, state = graph.problem, graph.states[node]
    try:
        graph.expand(node)
    except LimitReached:
        raise ModelError(
            f"actions() or results() seems to yield without end in state {brief(state)}; "
            "a state needs finitely many actions, and an action finitely many outcomes"
        ) from None
    numbers = graph.actions(node)
    if graph.node_of(state) != node:
        raise ModelError(
            f"the state {brief(state)} was changed in place; make results() build new states"
        )
    if _count(problem.actions(state), len(numbers) + 1) != len(numbers):
        raise ModelError(
            f"actions() gave a different answer when asked again in state {brief(state)}; "
            "make it depend on the state alone, and return a list, not a stored iterator"
        )
    for number in numbers:
        action = graph.problem_actions[number]
        again = {graph.node_of(outcome) for outcome in problem.results(state, action)}
        if again != set(graph.outcomes(number)):
            raise ModelError(
                f"results() gave different states when asked again for action {brief(action)} "
                f"in state {brief(state)}; list every outcome instead of sampling one, and give "
                "states value equality (a tuple, or a dataclass with frozen=True)"
            )


def _count(values: Any, most: int) -> int:
    return len(list(islice(values, most)))


def _check_heuristic(graph: Graph, count: int) -> None:
    """Any plan within the graph bounds the true cost from above."""
    prove_cyclic(graph)
    values = StrongValues(graph, hopeful=False)
    values.update()
    for node, state in enumerate(graph.states[:count]):
        estimate = contract.checked_estimate(graph.problem.heuristic(state), state)
        cost = values.value[node]
        if graph.is_goal(node):
            if estimate > ROUNDING:
                raise ModelError(
                    f"the heuristic overestimates: it gives {estimate:g} in the goal state "
                    f"{brief(state)}; return 0 at a goal"
                )
        elif estimate > cost * (1 + ROUNDING):
            first = graph.problem_actions[values.choice[node]]
            raise ModelError(
                f"the heuristic overestimates: it gives {estimate:.12g} in state {brief(state)}, "
                f"where a plan that starts with {brief(first)} "
                f"costs {cost:.12g} at worst; return at most {cost:.12g} there"
            )
        elif estimate == math.inf and graph.solved[node]:
            first = graph.problem_actions[graph.choice[node]]
            raise ModelError(
                f"the heuristic overestimates: it gives inf in state {brief(state)}, where a "
                f"strong-cyclic plan starts with {brief(first)}; "
                "return a finite number unless there is no plan under either guarantee"
            )
