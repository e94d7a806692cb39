"""The product of a ground task with hidden facts and its rules, as another such task.

Monitors and counters are facts of the true state, which no action observes. The product has the
task's own actions, so a controller for it is one for the task, and needs no memory but its node.
"""

from collections.abc import Sequence
from itertools import groupby
from math import gcd

import attrs

from planner.factored.derived import DerivedFacts
from planner.factored.expressions import Number, Rational, quotient
from planner.factored.formulas import fact_of, valuation
from planner.factored.ground import GroundAction, GroundTask
from planner.factored.joining import joined
from planner.factored.lowering import Lowering, TooManyValues
from planner.factored.pieces import MOST_VALUES, require_few
from planner.factored.uncertainty import MOST_UNCERTAIN, uncertain_facts
from planner.requirements.constrained import Literals, Rules, exact_cost, fault_marks
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.wording import brief
from planner.transforms.products import ground_product

MOST_EFFECTS = 2_000_000  # that count what is spent


def hidden_product(task: GroundTask, rules: Rules) -> GroundTask:
    """The product. It begins with the task's basic facts, and all facts keep their names."""
    for each in [each for requirement in rules.requirements for each in requirement.tests()]:
        if type(each.test) is not Literals:
            raise UsageError(
                f"with hidden facts, the function {brief(each)} cannot be a requirement: give a "
                "Model's condition, or PDDL as text"
            )
    actions = tuple([_without_odds(task, action, rules) for action in task.actions])
    plain = attrs.evolve(task, actions=actions, vocabulary=None, sensor_model=None)
    if (made := ground_product(plain, rules, True, Limits())) is None:
        raise UsageError("with hidden facts, a budget and its costs must have fewer digits")
    product, origins = made
    derived = DerivedFacts(product.named_count, len(product.facts), product.numbers)
    kept, own = list[GroundAction](), list[GroundAction]()
    for origin, group in groupby(product.actions, key=lambda action: origins[action.index]):
        kept.append(old := task.actions[origin])
        action = joined(list(group), derived, task.fault_marks.get(old.name, {}))
        own.append(attrs.evolve(action, schema=old.schema, index=len(own)))
    product = attrs.evolve(derived.added_to(product), actions=tuple(own))
    counters: list[list[str]] = []
    if product.numbers:
        try:
            values = _counts(task, product.numbers, rules)
            product = Lowering(product, values, valuation).whole()
        except TooManyValues as error:
            cause = f"with hidden facts, each value of a count becomes a fact, but {error}"
            raise UsageError(cause) from None
        pairs = zip(made[0].numbers, values, strict=True)
        counters = [[valuation(number.name, x) for x in each] for number, each in pairs]
    return _with_sensors(product, task, kept, counters)


def _without_odds(task: GroundTask, action: GroundAction, rules: Rules) -> GroundAction:
    """A search over beliefs reads no chances, and they only tell which outcome is normal."""
    if action.has_fixed_odds:
        return action
    marks = fault_marks(task, action)
    is_marked = any(mark is not None for mark in marks) and not all(marks) and not action.draw
    if rules.faults is not None and not is_marked and len(marks) > 1:
        raise UsageError(
            f"the chances of {action} depend on the state, so with hidden facts they cannot tell "
            "its faults; in a Model, mark them with Outcome(..., fault=True)"
        )
    outcomes = tuple([attrs.evolve(outcome, varying_chance=None) for outcome in action.outcomes])
    return attrs.evolve(action, outcomes=outcomes, draw=None)


def _counts(task: GroundTask, numbers: Sequence[Number], rules: Rules) -> list[Sequence[Rational]]:
    """The values of the counters. A last step may pass the budget, and the run has then failed."""
    values: list[Sequence[Rational]] = []
    if rules.faults is not None:
        require_few("the limit on faults", rules.faults + 1, MOST_VALUES)
        values.append(range(rules.faults + 1))
    if rules.budget is not None:
        steps = numbers[-1].denominator
        outcomes = [outcome for action in task.actions for outcome in action.outcomes]
        changes = [outcome.changes() for outcome in outcomes]
        costs = [[int(exact_cost(x.cost) * steps) for x in own if x.cost] for own in changes]
        dearest = max(map(sum, costs), default=0)
        unit = gcd(*[cost for own in costs for cost in own]) or steps
        counts = range(0, int(rules.budget * steps) + dearest + 1, unit)
        require_few("the budget", len(counts), MOST_VALUES)
        require_few("the budget", len(counts) * len(outcomes), MOST_EFFECTS, "effects")
        values.append([quotient(count, steps) for count in counts])
    return values


def _with_sensors(
    product: GroundTask, task: GroundTask, kept: list[GroundAction], counters: list[list[str]]
) -> GroundTask:
    """The product, with the task's words and sensors. It has `kept` some of the task's actions."""
    old, facts = task.sensor_model, {atom: fact for fact, atom in enumerate(product.facts)}
    assert old is not None

    def moved(literal: int) -> int:
        return 2 * facts[task.facts[fact_of(literal)]] + literal % 2

    if len(uncertain := uncertain_facts(product, old.clauses, Limits())) > MOST_UNCERTAIN:
        raise UsageError(
            f"with these rules {len(uncertain):,} facts may be hidden, and the limit is "
            f"{MOST_UNCERTAIN:,}"
        )
    model = old._replace(
        sensors=tuple([tuple([moved(2 * x) >> 1 for x in old.sensors[a.index]]) for a in kept]),
        observed=tuple([old.observed[action.index] for action in kept]),
        uncertain=tuple(uncertain),
        assumed=tuple(map(moved, old.assumed)),
    ).with_exclusive([[facts[atom] for atom in own] for own in counters])
    names = {task.action_atoms[action.index]: action.name for action in kept}
    words = task.vocabulary and task.vocabulary._replace(actions=names)
    return attrs.evolve(product, sensor_model=model, vocabulary=words)
