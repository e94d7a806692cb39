"""A plan with no branch, in the `sas_plan` form of classical planners."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from planner.dynamics import is_constrained
from planner.factored import is_task
from planner.factored.ground import GroundTask
from planner.model.contract import step_cost
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Branch, Step
from planner.support.errors import StateNotCovered, UsageError

MOST_STATES = 1_000_000


def sas_plan(policy: Policy) -> str:
    """The actions, and the worst cost. Outcomes may differ, as long as the same actions follow."""
    given_steps, task, policy = policy.given_steps, _given_task(policy), policy.shown
    step_at, ground = _stepper(policy), task.ground if task else _ground(policy)
    lines: list[str] = []
    taken: list[Sequence[Step]] = []
    is_unit, draw = True, None
    # For each state in which a run may now be: the worst cost so far, and whether the run is over.
    costs: dict[Any, float] = {policy.initial: 0}
    graph = policy.graph()
    over, seen, count = {graph is not None and not graph.steps}, set(), 0
    while over != {True}:
        count, states = count + len(costs), frozenset(costs)
        stuck = True in over or states in seen or count > MOST_STATES
        steps = [] if stuck else list(map(step_at, costs))
        given = given_steps(steps) if task else steps
        names = {_name(policy, ground, step) if step.branches else None for step in given}
        if len(names) != 1 or (name := names.pop()) is None:
            fault = f"this plan branches or loops at step {len(lines) + 1}"
            raise UsageError(f"a sas_plan is one sequence, and {fault}")
        seen.add(states)
        line = name if ground and not ground.vocabulary else _as_atom(name)
        before, costs, prices, over = costs, {}, set(), set()
        for state, _, branches in steps:
            for outcome, price, target in branches:
                prices.add(price)
                over.add(target == GOAL)
                costs[outcome] = max(before[state] + price, costs.get(outcome, 0))
        if len(seen) == 1 and prices == {0} and _is_draw(policy, ground, line):
            draw = line
            continue
        lines.append(line)
        taken.append(given)
        is_unit &= prices == {1}
        problem = policy.problem
        for state in before if policy.shows_states and problem is not None else ():
            for other in problem.actions(state):
                ends_of = problem.results(state, other)
                is_unit &= all(step_cost(problem, state, other, end) == 1 for end in ends_of)
                if (text := policy.words.action(state, other)) != name and _as_atom(text) == line:
                    raise UsageError(f"a sas_plan would spell both {name} and {text} as {line}")
    if ground:  # as for classical planners, unit cost is said of the task, and not of the plan
        outcomes = [x for each in ground.actions if each != draw for x in each.outcomes]
        effects = [effect for outcome in outcomes for effect in outcome.conditional]
        is_unit &= all(x.cost == 1 for x in outcomes) and not any(x.cost for x in effects)
        is_unit &= not any([x.extra_cost for x in outcomes] + [x.extra_cost for x in effects])
    if task is not None and task.ground.vocabulary and task.ground.numbers:
        lines = _with_values(task, taken) or lines
    cost, kind = _numeral(max(costs.values())), "unit" if is_unit else "general"
    return "\n".join([*lines, f"; cost = {cost} ({kind} cost)"]) + "\n"


def _given_task(policy: Policy) -> Any:
    """The task whose states and actions its user knows, or None."""
    if policy.inner is None:
        return policy.task
    if not hasattr(policy, "memory") or policy.problem is None:
        return _given_task(policy.inner)
    return policy.problem.inner.task and policy.problem.given


def _with_values(task: Any, taken: list[Sequence[Step]]) -> list[str] | None:
    """A `Model`'s actions as `to_pddl()` names them, if it can, and if that leaves no branch."""
    from planner.modelling.as_pddl import Lowered

    try:
        lowered = Lowered(task.ground, numbers=False)
    except UsageError:
        return None
    atoms = [{lowered.atom_of(x.action, x.state, task) for x in steps} for steps in taken]
    return None if any(len(own) > 1 for own in atoms) else [own.pop() for own in atoms]


def _stepper(policy: Policy) -> Callable[[Any], Step]:
    """The step in each state. Rules are followed on demand, so that a branch is refused at once."""
    if (task := policy.task) is None or policy.graph():
        return {step.state: step for step in policy.unfolded(MOST_STATES).steps}.__getitem__

    def step_at(state: Any) -> Step:
        try:
            action = policy.action(state)
        except StateNotCovered:
            return Step(state, GIVE_UP, ())
        branches = [
            Branch(end, step_cost(task, state, action, end), GOAL if task.is_goal(end) else 0)
            for end in task.results(state, action)
        ]
        return Step(state, action, tuple(branches))

    return step_at


def _ground(policy: Policy) -> GroundTask | None:
    """The task whose actions the plan takes. For beliefs, that is the underlying problem."""
    world = None if policy.shows_states else getattr(policy.problem, "world", None)
    return world.ground if is_task(world) else policy.ground


def _name(policy: Policy, ground: GroundTask | None, step: Step) -> str:
    if ground and ground.vocabulary:
        return str(ground.action_atoms[step.action.index])
    if ground and is_constrained(policy.problem):
        return str(step.action)
    return policy.words.action(step.state, step.action)


def _as_atom(text: str) -> str:
    """`Move(a, 2)` as `(Move a 2)`: readers of plans take only letters, digits, `-` and `_`."""

    def spelled(symbol: re.Match[str]) -> str:
        return f" {unicodedata.name(symbol[0], '').lower().replace(' ', '-')} "

    text = re.sub(r"""[()\[\]{},;:='"]""", " ", text).replace(".", "_")
    words = re.sub(r"[^\w\s-]", spelled, text).split()
    return f"({' '.join(words) or '_'})"


def _is_draw(policy: Policy, ground: GroundTask | None, line: str) -> bool:
    """Whether this first step only draws the initial state, and is no action of the domain."""
    if not re.fullmatch(r"\(start_*\)", line):
        return False
    if ground and ground.source:
        domain = ground.source.to_pddl(ground, True)[0]
        return not re.search(rf":action\s+{line[1:-1]}(?![^\s()])", domain, re.IGNORECASE)
    if policy.problem is None:
        raise UsageError(f"{line} may be the draw of the initial state: use load_plan(path, task)")
    return False


def _numeral(cost: float) -> str:
    """With no exponent, and no point in a whole number."""
    return str(int(cost)) if cost == int(cost) else f"{Decimal(f'{float(cost):.15g}'):f}"
