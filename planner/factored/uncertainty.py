"""Which facts the agent may be unsure of, in an order that keeps decision diagrams small."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from planner.factored.ground import GroundTask, literals_of
from planner.factored.sensor_model import Formula, InitialClause
from planner.support.graphs import strong_components
from planner.support.limits import Limits

MOST_UNCERTAIN = 10_000  # facts; the work of a single step can grow with their square
_ROUNDS = 30

Group = tuple[int, ...]  # facts that one clause or effect ties together


def supports(task: GroundTask) -> dict[int, frozenset[int]]:
    """For each derived fact, the basic facts on which it rests."""
    derived = range(task.basic_count, len(task.facts))
    uses = {fact: {x >> 1 for body in task.bodies.get(fact, ()) for x in body} for fact in derived}
    found = dict.fromkeys(derived, frozenset[int]())
    for component in strong_components(derived, lambda fact: filter(uses.__contains__, uses[fact])):
        below = [found.get(used, (used,)) for fact in component for used in uses[fact]]
        found.update(dict.fromkeys(component, frozenset[int]().union(*below)))
    return found


def influences(task: GroundTask) -> Iterator[tuple[set[int], set[int]]]:
    """The basic facts that a conditional effect reads, and those that it changes."""
    below = supports(task)
    for action in task.actions:
        for effect in {effect for outcome in action.outcomes for effect in outcome.conditional}:
            read = {fact for x in effect.condition for fact in below.get(x >> 1, (x >> 1,))}
            yield read, {*effect.adds, *effect.deletes}


def uncertain_facts(
    task: GroundTask, clauses: Sequence[InitialClause], limits: Limits
) -> list[int]:
    """The basic facts that the agent may come to be unsure of, with related ones close together.

    Every other fact follows from the actions taken.
    """
    groups: list[Collection[int]] = [
        {x >> 1 for x in clause.literals} for clause in clauses if clause.kind != "unknown"
    ]
    for clause in clauses:
        if clause.formula is not None:
            _facts_of(clause.formula, groups)
    uncertain = {x >> 1 for clause in clauses for x in clause.literals}
    for action in task.actions:
        if len(action.outcomes) > 1:
            changes = [
                {((), x) for x in literals_of(outcome)}
                | {(e.condition, x) for e in outcome.conditional for x in literals_of(e)}
                for outcome in action.outcomes
            ]
            groups.append({x >> 1 for _, x in set.union(*changes) - set.intersection(*changes)})
            uncertain.update(groups[-1])
    changed_by: defaultdict[int, set[int]] = defaultdict(set)
    for read, changed in influences(task):
        groups.append(read | changed)
        for fact in read:
            changed_by[fact] |= changed
    todo = list(uncertain)
    while todo:
        todo += (fresh := changed_by[todo.pop()] - uncertain)
        uncertain |= fresh
    if len(uncertain) > MOST_UNCERTAIN:
        return sorted(uncertain)
    kept = {tuple(sorted(uncertain.intersection(group))) for group in groups}
    ties = sorted([group for group in kept if len(group) > 1])
    return _close_together(sorted(uncertain), ties, limits)


def _facts_of(formula: Formula, groups: list[Collection[int]]) -> set[int]:
    """The facts of a formula. Those of each compound part are also added to the groups."""
    if isinstance(formula, int):
        return {formula >> 1}
    groups.append(facts := set[int]().union(*[_facts_of(part, groups) for part in formula[1]]))
    return facts


def _close_together(facts: list[int], groups: Sequence[Group], limits: Limits) -> list[int]:
    """A diagram is wide where many groups cross, so each group is drawn into a short stretch.

    This is the FORCE heuristic of Aloul, Markov and Sakallah, from a breadth-first order.
    """
    groups_of: dict[int, list[Group]] = {fact: [] for fact in facts}
    for group in sorted(groups, key=len):
        for fact in group:
            groups_of[fact].append(group)
    placed: dict[int, None] = {}
    for seed in facts:
        if seed in placed:
            continue
        order = _breadth_first(_breadth_first(seed, groups_of)[-1], groups_of)
        own = {group for fact in order for group in groups_of[fact]}
        for _ in range(_ROUNDS if len(own) > 1 else 0):
            limits.check()
            place = {fact: number for number, fact in enumerate(order)}
            centre = {group: sum(map(place.__getitem__, group)) / len(group) for group in own}
            pull = {
                fact: sum([centre[group] / len(group) for group in groups_of[fact]])
                / sum([1 / len(group) for group in groups_of[fact]])
                for fact in order
            }
            if order == (order := sorted(order, key=pull.__getitem__)):
                break
        placed.update(dict.fromkeys(order))
    return list(placed)


def _breadth_first(start: int, groups_of: dict[int, list[Group]]) -> list[int]:
    reached, used, order = {start}, set(), [start]
    for fact in order:
        for group in groups_of[fact]:
            if group not in used:
                used.add(group)
                order += [other for other in group if other not in reached]
                reached.update(group)
    return order
