"""Carries what an agent knows over to a task that has changed during its run."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

from planner.factored.formulas import canonical_atoms, fact_of, is_positive, negation, predicate_of
from planner.factored.ground import literal_in
from planner.sensing.encoding import BOTH_LITERALS, minimal_conflict
from planner.support.numbers import set_bits

MOST_CLAUSES = 500  # that describe a belief; without the others, the agent only knows less

Truths = dict[str, bool | None]  # by atom: None if it is unknown. Any other atom is false.


def resumed(before: Any, after: Any, followed: Any, belief: Any, sensed: Set[str]) -> Any:
    """The task `after`, starting from what is known by now. See `HiddenProblem.resumed`."""
    old, new = _truths(before, before.initial), _truths(after, after.initial)
    now = _truths(followed, belief)
    told = {x for x in old.keys() | new.keys() if old.get(x, False) != new.get(x, False)}
    # A position that is told to be elsewhere may mean that the agent's own steps no longer count.
    fluent = {
        predicate_of(followed.ground.facts[fact])
        for action in followed.ground.actions
        for outcome in action.outcomes
        for change in outcome.changes()
        for fact in (*change.adds, *change.deletes)
    }
    moved = fluent & {predicate_of(x) for x in told if new.get(x, False) != now.get(x, False)}
    doubted = {
        x
        for x in now.keys() | new.keys()
        if predicate_of(x) in moved and new.get(x, False) != now.get(x, False)
    }
    old_clauses, new_clauses = _clauses(before), _clauses(after)
    for clause in old_clauses - new_clauses:  # what was inferred from it no longer follows
        doubted.update(
            [x for x in _atoms_in(clause) if new.get(x, False) is None and x not in sensed]
        )
    truths = now | dict.fromkeys(doubted) | {x: new.get(x, False) for x in told}
    items = [x if true else f"(unknown {x})" for x, true in truths.items() if true is not False]
    changed = told | doubted
    for kind, literals in correlations(followed, belief):
        texts = [(followed.ground.facts[fact_of(x)], not is_positive(x)) for x in literals]
        if changed.isdisjoint([atom for atom, _ in texts]):
            items.append(f"({kind} {' '.join([f'(not {x})' if no else x for x, no in texts])})")
            items += [f"(not {x})" for x, _ in texts if truths[x] is False]
    for clause in new_clauses - old_clauses:
        items += [
            clause,
            *[f"(not {x})" for x in _atoms_in(clause) if truths.get(x, False) is False],
        ]
    return after.replace(initial=items)


def _truths(task: Any, belief: Any) -> Truths:
    known, facts = belief.known, task.ground.facts[: task.ground.basic_count]
    values = None, True, False, None
    truths: Truths = {atom: values[known >> 2 * f & BOTH_LITERALS] for f, atom in enumerate(facts)}
    return truths | dict.fromkeys(task.ground.static, True)


def _clauses(task: Any) -> set[str]:
    """The parts of :init that tie facts together."""
    lone = "(unknown (", "(not (", "(probabilistic "
    return {x for x in task.ground.source.listed() if x.count("(") > 1 and not x.startswith(lone)}


def _atoms_in(clause: str) -> list[str]:
    innermost = [part.rpartition("(") for part in clause.split(")")]
    return [atom for _, found, text in innermost if found for atom in canonical_atoms(text)]


def correlations(task: Any, belief: Any) -> Iterator[tuple[str, Sequence[int]]]:
    """Clauses that, with the literals that are known, leave just the states of the belief."""
    encoding, certain = task.encoding, belief.certain
    unknown = belief.unknown(encoding.uncertain)
    known = [x for x in set_bits(belief.known) if fact_of(x) in encoding.variable]
    others = (~belief).satisfying(known)  # still to be ruled out
    for clause in task.sensor_model.clauses:
        if clause.kind in ("oneof", "or") and belief.bdd <= (states := encoding.clause(clause)):
            others = others.where(states)
            yield clause.kind, clause.literals
    for _ in range(MOST_CLAUSES):
        if not others:
            return
        state = task.member(others)
        cube = [literal_in(state, fact) for fact in unknown]
        parts = [encoding.literal(literal, certain) for literal in cube]
        nogood = [cube[place] for place in reversed(minimal_conflict(belief.bdd, parts))]
        others = others.violating(nogood)
        yield "or", [*map(negation, nogood)]
