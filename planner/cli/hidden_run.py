"""`planner run` for an agent that sees only percepts."""

from collections.abc import Iterator
from random import Random
from typing import Any

from planner.checking.environments import World, taken_in
from planner.model.hidden import HiddenProblem
from planner.model.keys import canonical_key
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL, Branch, Step
from planner.plans.wording import state_text, wording_for
from planner.support.errors import StateNotCovered, UsageError

Turn = str | tuple[str, float]  # an action; and next what came of it, with the cost


def true_start(problem: Any, text: str | None, seed: int | None) -> Any:
    """For PDDL, the text has the hidden atoms that hold; otherwise it names a state."""
    if text is None:
        return problem.random_start(Random(seed))
    if problem.hiding is not None:
        return problem.start_with(text)
    for state in problem.starts():
        if text.strip() in (canonical_key(state, problem), state_text(problem.world, state)):
            return state
    raise UsageError(f"--start {text} is not one of {problem.describe(problem.initial)}")


def in_a_true_state(
    problem: HiddenProblem[Any, Any], controller: Controller, state: Any, world: World
) -> Iterator[Turn]:
    rules, words, number = problem.world, wording_for(problem.world), controller.outline.initial
    while number != GOAL:
        action, before, cost = controller.nodes[number].action, state, 0.0
        if not problem.only_looks(action):
            if action not in rules.actions(state):
                raise StateNotCovered(f"{action} is not applicable in {words.state(state)}")
            state, cost, _ = taken_in(rules, state, action, world)
        yield controller.words.action(number, action)
        seen: Any = problem.seen_in(action, state)
        if (observed := problem.observed(action)) is not None:
            seen = [atom if atom in seen else f"(not {atom})" for atom in observed]
        shown = seen if observed is None else " ".join(seen) or None
        yield words.change(before, state) + f"; sees {shown}" * (shown is not None), cost
        number = controller.following(number, seen)
    if not rules.is_goal(state):
        raise StateNotCovered(f"the plan ends short of the goal, in {words.state(state)}")


def by_percepts(problem: Any, controller: Controller, world: World) -> Iterator[Turn]:
    """The world picks among the percepts that some true state could still give."""
    belief, number = problem.initial, controller.outline.initial
    while number != GOAL:
        action = controller.nodes[number].action
        if action not in problem.actions(belief):
            raise StateNotCovered(f"{action} may not apply, given {problem.describe(belief)}")
        ways: dict[int, Any] = {}
        for seen, after in problem.percepts(belief, action):
            if controller.by_facts:  # it may test an atom that could not have been otherwise
                seen = problem.seen_in(action, problem.member(after))
            ways.setdefault(controller.following(number, seen), after)
        options = [
            Branch(to, problem.cost(belief, action, after), to) for to, after in ways.items()
        ]
        yield controller.words.action(number, action)
        taken = world(Step(number, action, tuple(options))) if options[1:] else options[0]
        yield controller.outline.describe_outcome(number, action, taken.target), taken.cost
        belief, number = ways[taken.target], taken.target
    if not problem.is_goal(belief):
        raise StateNotCovered(f"the plan ends short of the goal, given {problem.describe(belief)}")
