"""A problem with rules on the whole run, as one that every solver can search."""

from collections import Counter
from typing import Any

import attrs

from planner.dynamics import Trust
from planner.factored.derived import conjunction
from planner.factored.expressions import Number
from planner.factored.ground import Condition, GroundAction, GroundTask, Outcome
from planner.factored.renumbering import with_room
from planner.model.problem import Problem
from planner.plans.policies.memory import Memory
from planner.plans.policies.policy import Policy, not_applicable
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import unfold
from planner.requirements.constrained import Constrained, Literals, Rules
from planner.support.limits import Limits
from planner.transforms.ground_counters import GroundCounters, can_count, spent_number
from planner.transforms.ground_memory import Product
from planner.transforms.ground_monitors import GroundMonitors
from planner.transforms.monitored import Monitored
from planner.transforms.rewriting import Conditions


def product_of(
    problem: Constrained, must_arrive: bool, limits: Limits
) -> tuple[Problem[Any, Any], Memory]:
    """The product, and how an agent works out its states. It is a ground task where it can be."""
    task, rules = problem.inner.task, problem.rules
    tests = [each.test for requirement in rules.requirements for each in requirement.tests()]
    is_ground = problem.inner.trust >= Trust.ODDS and all(type(x) is Literals for x in tests)
    made = ground_product(task.ground, rules, must_arrive, limits) if task and is_ground else None
    if task is not None and made is not None:
        ground, start = made[0], problem.initial
        if problem.reader.after(start.memory, start.state) is None and not problem.is_goal(start):
            ground = attrs.evolve(ground, actions=())  # the steps that no rule watches lead nowhere
        product = Product(ground, task, made[1])
        return product, product
    monitored = Monitored(problem.original, rules)
    return monitored, monitored


def replayed(product: Any, policy: Policy, most: float) -> StepTable:
    """The steps of a `Monitored` product that a policy for its original takes. None is proved."""
    memories = {product.initial: policy.start()}

    def choose(state: Any) -> Any:
        given, memory = policy.act(memories[state], state)
        if (action := next((x for x in product.actions(state) if x == given), None)) is None:
            raise not_applicable(given, product, state)
        for outcome in product.results(state, action):
            memories.setdefault(outcome, memory)
        return action

    table = StepTable(product, unfold(product, choose, most=most))
    table.objective = policy.objective
    return table


def ground_product(
    task: GroundTask, rules: Rules, must_arrive: bool, limits: Limits
) -> tuple[GroundTask, list[int]] | None:
    """The task with the rules as facts and numbers after its own, and the old place of each action.

    None if the rules cannot be written so.
    """
    numbers: list[Any] = [] if rules.faults is None else [Number("(#faults)", 0, rules.faults)]
    numbers += [] if rules.budget is None else [spent_number(task, "(#spent)", rules.budget)]
    if numbers and (None in numbers or not can_count(task)):
        return None
    monitors = GroundMonitors(task, rules.requirements)
    facts = [f"(#memory {number + 1})" for number in range(len(monitors.words))]
    roomy = with_room(task, facts, numbers)
    conditions = Conditions(roomy)
    actions = list(roomy.actions)
    in_budget: Condition | None = ()
    if numbers:  # first, since a fault that can no longer happen breaks no requirement
        faults = None if rules.faults is None else (len(task.numbers), rules.faults)
        spent = None if rules.budget is None else (len(roomy.numbers) - 1, rules.budget)
        counters = GroundCounters(conditions, faults, spent)
        actions = [new for action in actions for new in counters.actions(action)]
        in_budget = counters.goal()
    actions, goal, initial = monitors.rewrite(conditions, actions, must_arrive, limits)
    if (goal := conjunction([goal, in_budget])) is None:
        goal = (2 * conditions.derived.new_fact("<the rules>"),)
    product = attrs.evolve(
        conditions.derived.added_to(roomy),
        initial=(*task.initial, *initial),
        goal=goal,
        actions=_numbered(actions),
        source=None,
        is_unpriced=bool(rules.requirements) and not numbers and _only_length_counts(task),
        memory=dict(zip(facts, monitors.words, strict=True)),
    )
    return _worded(product, task, actions), [action.index for action in actions]


def _only_length_counts(task: GroundTask) -> bool:
    """Whether every step costs 1, and is tried until it works, with the same chance for all.

    Such odds favour no plan over another, and a product is too large to list for its length alone.
    """
    chances = set()
    for action in task.actions:
        changing = [
            x for x in action.outcomes if x.adds or x.deletes or x.conditional or x.assignments
        ]
        changes: list[Any] = [*action.outcomes, *[x for y in changing for x in y.conditional]]
        if len(changing) > 1 or not action.has_fixed_odds or any(x.extra_cost for x in changes):
            return False
        if any(x.cost != (1 if isinstance(x, Outcome) else 0) for x in changes):
            return False
        chances.update([x.chance for x in changing])
    return len(chances) == 1


def _numbered(actions: list[GroundAction]) -> tuple[GroundAction, ...]:
    """With their new places. Those that share a name are told apart as if by their schemas."""
    uses, earlier, made = Counter([x.name for x in actions]), Counter[str](), []
    for index, old in enumerate(actions):
        schema = earlier[old.name] if uses[old.name] > 1 else old.schema
        earlier[old.name] += 1
        is_same = (schema, index) == (old.schema, old.index)
        parts = old.name, schema, index, old.precondition, old.outcomes, old.draw
        made.append(old if is_same else GroundAction(*parts))
    return tuple(made)


def _worded(product: GroundTask, task: GroundTask, actions: list[GroundAction]) -> GroundTask:
    """A `Model`'s product needs an atom for each of the `actions`, which have their old places."""
    if (old := task.vocabulary) is None:
        return product
    atoms, uses = [task.action_atoms[action.index] for action in actions], Counter[str]()
    names = {}
    for atom in atoms:
        names[f"{atom[:-1]} {uses[atom]})" if uses[atom] else atom] = old.actions[atom]
        uses[atom] += 1
    return attrs.evolve(product, vocabulary=old._replace(actions=names))
