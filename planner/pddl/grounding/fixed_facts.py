"""Finds the facts of a ground task that never change, where the lifted analysis could not."""

from collections import defaultdict
from collections.abc import Iterable

from planner.factored.ground import Condition, GroundTask, literals_of
from planner.support.limits import Limits


def fixed_facts(task: GroundTask, limits: Limits) -> dict[int, bool]:
    """Named facts that have one value in every reachable state, with that value."""
    initial = set(task.initial)
    start = [2 * fact + (fact not in initial) for fact in range(len(task.facts))]
    axioms = [(axiom.body, [2 * axiom.head]) for axiom in task.axioms if not axiom.comparison]
    rules = [*axioms, ((), [2 * fact for fact in task.comparisons])]  # each may go either way
    for action in task.actions:
        limits.check()
        sure: list[int] = []
        for outcome in action.outcomes:
            sure += literals_of(outcome)
            for effect in outcome.conditional:
                condition = action.precondition + effect.condition
                rules.append((condition, literals_of(effect)))
        rules.append((action.precondition, sure))
    possible = _closure(start, rules, limits)
    certain = {literal for literal in start if literal ^ 1 not in possible}
    certain = _closure(certain, axioms, limits)
    return {x >> 1: not x & 1 for x in certain if x >> 1 < task.named_count}


def _closure(
    start: Iterable[int], rules: list[tuple[Condition, list[int]]], limits: Limits
) -> set[int]:
    """The literals that the rules yield. Each rule waits for one missing literal at a time."""
    reached = set(start)
    waiting: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    todo = [(number, 0) for number in range(len(rules))]
    while todo:
        limits.check()
        number, position = todo.pop()
        condition, results = rules[number]
        while position < len(condition) and condition[position] in reached:
            position += 1
        if position < len(condition):
            waiting[condition[position]].append((number, position))
            continue
        for literal in results:
            if literal not in reached:
                reached.add(literal)
                todo += waiting.pop(literal, ())
    return reached
