"""Checks a compact plan on partial states, in time polynomial in the plan and the task.

A partial state is a set of the literals that are known, and a `Box` for the numbers. What the check
accepts is a solution, whichever rule is the first to match: see `Rule`. What it rejects may still
be one.

The replanner makes rules by regression (replan/regression.py). This goes forward, by progression,
and shares no code with it on purpose: a mistake that both shared would pass its own check.
"""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from planner.factored.expressions import Range
from planner.factored.ground import Axiom, Condition, GroundTask, Outcome
from planner.model.criteria import Criterion
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from planner.support.limits import Limits
from planner.support.numbers import as_float

if TYPE_CHECKING:
    from planner.plans.policies.intervals import Box


def certificate_fault(
    task: GroundTask,
    rules: Sequence[Rule],
    start: int,
    ambiguous: Container[int],
    criterion: Criterion,
    limits: Limits | None = None,
) -> str | None:
    """Why the certificate proves nothing, or None. The `ambiguous` rules name no one action."""
    logic = Logic(task)
    number, last = 0, start  # no rule after `last` can be the first to match
    while number <= last:
        if limits is not None:
            limits.check()
        targets = rules[number].targets
        if targets is None or number in ambiguous:
            return "there is no certificate"
        if fault := _rule_fault(logic, rules, number, targets, criterion):
            return f"rule {number + 1} {fault}"
        number, last = number + 1, max(last, *targets)
    return None


def certified_rules(
    task: GroundTask, rules: Sequence[Rule], ambiguous: Container[int], criterion: Criterion
) -> int:
    """The length of the longest head of the list that is right, and leads only into itself."""
    logic, count, last = Logic(task), 0, GOAL
    for number, rule in enumerate(rules):
        targets = () if number in ambiguous else rule.targets or ()
        if _rule_fault(logic, rules, number, targets, criterion):
            break
        if (last := max(last, *targets)) <= number:
            count = number + 1
    return count


def _rule_fault(
    logic: "Logic",
    rules: Sequence[Rule],
    number: int,
    targets: Sequence[int],
    criterion: Criterion,
) -> str | None:
    action, known = rules[number].action, set(rules[number].condition)
    if not targets or len(targets) != len(action.outcomes):
        return "does not have one target for each outcome"
    if min(targets) < GOAL or max(targets) >= len(rules):
        return "has a target that is not a rule"
    if (min(targets) if criterion.retries else max(targets)) >= number:
        return "does not lead toward the head of the list"
    box = logic.box(rules[number].ranges) if logic.task.numbers else None
    if not logic.entails(known, action.precondition, box):
        return f"does not make sure that {action} applies"
    for outcome, target in zip(action.outcomes, targets, strict=True):
        wanted = logic.task.goal if target == GOAL else rules[target].condition
        after = None if box is None else logic.moved(known, outcome, box)
        if after and (escaping := after.escaping()):
            return f"does not make sure that {escaping.name} stays in its range"
        in_range = target == GOAL or after is None or after.within(rules[target].ranges)
        if not in_range or not logic.entails(logic.progress(known, outcome, box), wanted, after):
            return f"does not make sure of {'the goal' if target == GOAL else f'rule {target + 1}'}"
    return None


class Definitions:
    """The axioms of a task, by the fact that they derive."""

    def __init__(self, task: GroundTask) -> None:
        self.of: dict[int, list[tuple[int, int, Axiom]]] = {}
        for level, stratum in enumerate(task.strata):
            for place, axiom in enumerate(stratum):
                self.of.setdefault(axiom.head, []).append((level, place, axiom))

    def behind(self, literals: Iterable[int], settled: Container[int] = ()) -> list[list[Axiom]]:
        """The strata, cut down to what these literals depend on, short of `settled` literals."""
        found, seen, todo = [], set(), list(literals)
        while todo:
            literal = todo.pop()
            if literal >> 1 not in seen and literal not in settled and literal ^ 1 not in settled:
                seen.add(literal >> 1)
                for entry in self.of.get(literal >> 1, ()):
                    found.append(entry)
                    _, _, axiom = entry
                    todo += axiom.comparison[0].literals() if axiom.comparison else axiom.body
        strata: dict[int, list[Axiom]] = {}
        for level, _, axiom in sorted(found):
            strata.setdefault(level, []).append(axiom)
        return list(strata.values())


class Logic:
    """Three-valued reasoning: a literal is known, its negation is, or neither."""

    def __init__(self, task: GroundTask) -> None:
        self.task = task
        self._first_derived = 2 * task.basic_count

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self.task)

    @cached_property
    def _never(self) -> set[int]:
        derived = range(self.task.basic_count, len(self.task.facts))
        return {2 * fact + 1 for fact in derived if fact not in self._definitions.of}

    def box(self, ranges: Sequence[Range] = ()) -> "Box":
        from planner.plans.policies.intervals import Box

        return Box(self.task.numbers, ranges)

    def entails(self, known: set[int], condition: Condition, box: "Box | None" = None) -> bool:
        """Whether the condition surely holds. Derived literals that it needs join `known`."""
        if known.issuperset(condition):
            return True
        for literal in condition:
            if literal >= self._first_derived and not {literal, literal ^ 1} & known:
                self._derive(known, literal, box)
        return known.issuperset(condition)

    def truth(self, known: set[int], box: "Box | None", condition: Condition) -> bool | None:
        """Whether the condition surely holds, surely fails, or (None) neither."""
        if self.entails(known, condition, box):
            return True
        return False if any(literal ^ 1 in known for literal in condition) else None

    def moved(self, known: set[int], outcome: Outcome, box: "Box") -> "Box":
        """Where the numbers may be after the outcome."""
        truth, made = partial(self.truth, known, box), [(x, True) for x in outcome.assignments]
        for effect in outcome.conditional:
            if effect.assignments and (fires := truth(effect.condition)) is not False:
                made += [(each, bool(fires)) for each in effect.assignments]
        return box.after(made, truth) if made else box

    def worst_costs(self, rule: Rule) -> list[float]:
        """The most that each outcome of the rule's action can cost."""
        costs, known = [], set(rule.condition)
        for outcome in rule.action.outcomes:
            priced = [x for x in outcome.conditional if x.cost or x.extra_cost is not None]
            if not priced and outcome.extra_cost is None:
                costs.append(outcome.cost)
                continue
            box = self.box(rule.ranges)
            truth = partial(self.truth, known, box)
            effects = [each for each in priced if truth(each.condition) is not False]
            cost = outcome.cost + sum(effect.cost for effect in effects)
            for extra in outcome.extra_cost, *[each.extra_cost for each in effects]:
                if extra is not None:
                    most = max(box.of(extra, truth)[1], 0)
                    cost += most if type(most) is int else as_float(most)
            costs.append(cost)
        return costs

    def progress(self, known: set[int], outcome: Outcome, box: "Box | None" = None) -> set[int]:
        """The literals that are known after the outcome."""
        sure_adds, sure_deletes = set(outcome.adds), set(outcome.deletes)
        adds, deletes = set(sure_adds), set(sure_deletes)
        for effect in outcome.conditional:
            if (fires := self.truth(known, box, effect.condition)) is False:
                continue
            if fires:
                sure_adds.update(effect.adds)
                sure_deletes.update(effect.deletes)
            adds.update(effect.adds)
            deletes.update(effect.deletes)
        if len(self.task.facts) == self.task.basic_count:
            after = set(known)
        else:
            after = {literal for literal in known if literal < self._first_derived}
        after.difference_update([2 * fact for fact in deletes])
        after.update([2 * fact + 1 for fact in sure_deletes])
        after.difference_update([2 * fact + 1 for fact in adds])
        after.update([2 * fact for fact in sure_adds])
        return after

    def _derive(self, known: set[int], literal: int, box: "Box | None") -> None:
        known |= self._never
        for axioms in self._definitions.behind([literal], settled=known):
            for axiom in axioms:
                if axiom.comparison:
                    box = self.box() if box is None else box
                    holds = box.settles(axiom.comparison, partial(self.truth, known, box))
                    known.update(() if holds is None else [2 * axiom.head + (not holds)])
            if not (stratum := [axiom for axiom in axioms if not axiom.comparison]):
                continue
            heads = {2 * axiom.head for axiom in stratum}
            sure = [a for a in stratum if all(x in known or x in heads for x in a.body)]
            possible = [a for a in stratum if not any(x ^ 1 in known for x in a.body)]
            known |= _fixpoint(sure, heads - known)
            known.update([head + 1 for head in heads - _fixpoint(possible, heads) - known])


def _fixpoint(axioms: list[Axiom], pending: set[int]) -> set[int]:
    """The literals that the axioms derive, if all but the `pending` ones are taken to hold."""
    missing = [pending.intersection(axiom.body) for axiom in axioms]
    waiting: dict[int, list[int]] = {}
    for number, literals in enumerate(missing):
        for literal in literals:
            waiting.setdefault(literal, []).append(number)
    todo = [2 * axiom.head for axiom, needs in zip(axioms, missing, strict=True) if not needs]
    derived: set[int] = set()
    while todo:
        literal = todo.pop()
        derived.add(literal)
        for number in waiting.pop(literal, ()):
            missing[number].remove(literal)
            if not missing[number]:
                todo.append(2 * axioms[number].head)
    return derived
