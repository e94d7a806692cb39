"""What an agent that sees only percepts knows as its run goes on, and as its task changes."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import Any

from planner.factored.formulas import canonical_atoms, predicate_of
from planner.factored.ground import literal_in
from planner.model.hidden import HiddenProblem, as_hidden
from planner.model.overrides import variant
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL
from planner.support.errors import StateNotCovered

MOST_BELIEFS = 2000  # that are followed for a plan file, beyond one for each node
MOST_CLAUSES = 500  # that describe a belief; without the others, the agent only knows less

Hidden = HiddenProblem[Any, Any]
Truths = dict[str, bool | None]  # by atom: None if it is unknown. Any other atom is false.


def whole_percepts(problem: Any, belief: Any, action: Any) -> list[tuple[Any, Any]]:
    """Each percept that the action can give, as the agent reports it, with the next belief."""
    found: list[tuple[Any, Any]] = problem.percepts(belief, action)
    if problem.hiding is None:
        return found
    if not problem.observed(action):
        return [(frozenset(), after) for _, after in found]
    return [(problem.seen_in(action, problem.member(after)), after) for _, after in found]


def with_known(controller: Controller) -> Controller:
    """The controller, with the observed atoms that cannot be otherwise added to each arm.

    An arm tests only what tells it from the others, and without its task a plan would not notice
    that the rest is not as it must be.
    """
    problem, nodes = as_hidden(controller.problem), list(controller.nodes)
    if not problem or all(len(a.seen) == len(n.observed or ()) for n in nodes for a in n.arms):
        return controller
    sure: dict[tuple[int, int], set[tuple[str, bool]]] = {}  # by node and target
    pairs = [(0, problem.initial)]
    met = set(pairs)
    for number, belief in pairs:
        node = nodes[number]
        if len(met) > MOST_BELIEFS + len(nodes) or node.action not in problem.actions(belief):
            return controller
        for true, after in whole_percepts(problem, belief, node.action):
            with suppress(StateNotCovered):
                target = controller.following(number, true)
                literals = {(atom, atom in true) for atom in node.observed or ()}
                sure.setdefault((number, target), literals).intersection_update(literals)
                if target != GOAL and (target, after) not in met:
                    met.add((target, after))
                    pairs.append((target, after))
    for number, node in enumerate(nodes):
        known = [sure.get((number, arm.target), set()).difference(arm.seen) for arm in node.arms]
        arms = [a._replace(known=tuple(sorted(k))) for a, k in zip(node.arms, known, strict=True)]
        nodes[number] = node._replace(arms=tuple(arms))
    return Controller(problem, nodes, by_facts=True)


def from_node(controller: Controller, first: int, problem: Hidden) -> Controller:
    """The rest of the controller, which starts at this node."""
    order = [] if first == GOAL else [first]
    places, nodes = {GOAL: GOAL} | dict.fromkeys(order, 0), []
    for number in order:
        node = controller.nodes[number]
        for arm in node.arms:
            if arm.target not in places:
                places[arm.target] = len(order)
                order.append(arm.target)
        arms = tuple([arm._replace(target=places[arm.target]) for arm in node.arms])
        nodes.append(node._replace(arms=arms))
    return Controller(problem, nodes, controller.by_facts, controller.keyed)


def resumed(before: Any, after: Any, followed: Any, belief: Any, sensed: Set[str]) -> Any:
    """The problem `after`, starting from what is known by now.

    `belief` is of the problem `followed`, in a run that began as one of `before`. Where the starts
    of `before` and `after` differ, the latter tells of the present.
    """
    if after.hiding is None:
        start = belief if after.initial == before.initial else after.initial & belief
        return variant(after, initial=start or after.initial)
    old, new = _truths(before, before.initial), _truths(after, after.initial)
    now = _truths(followed, belief)
    told = {x for x in old.keys() | new.keys() if old.get(x, False) != new.get(x, False)}
    # A position that is told to be elsewhere may mean that the agent's own steps no longer count.
    fluent = {
        predicate_of(followed.ground.facts[fact])
        for action in followed.ground.actions
        for outcome in action.outcomes
        for change in (outcome, *outcome.conditional)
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
    for kind, literals in _correlations(followed, belief):
        texts = [(followed.ground.facts[x >> 1], x & 1) for x in literals]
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
    truths: Truths = {atom: values[known >> 2 * fact & 3] for fact, atom in enumerate(facts)}
    return truths | dict.fromkeys(task.ground.static, True)


def _clauses(task: Any) -> set[str]:
    """The parts of :init that tie facts together."""
    lone = "(unknown (", "(not (", "(probabilistic "
    return {x for x in task.ground.source.listed() if x.count("(") > 1 and not x.startswith(lone)}


def _atoms_in(clause: str) -> list[str]:
    innermost = [part.rpartition("(") for part in clause.split(")")]
    return [atom for _, found, text in innermost if found for atom in canonical_atoms(text)]


def _correlations(task: Any, belief: Any) -> Iterator[tuple[str, Sequence[int]]]:
    """Clauses that, with the literals that are known, leave just the states of the belief."""
    logic, plain, known = task.encoding, belief.certain, belief.known
    unknown = [fact for fact in logic.uncertain if not known >> 2 * fact & 3]
    others = type(belief)(logic, plain, ~belief.bdd)  # the states that are still to be ruled out
    for fact in set(logic.uncertain).difference(unknown):
        others = others.where(logic.literal(2 * fact + (not known >> 2 * fact & 1), plain))
    for doubt in task.hiding.clauses:
        if doubt.kind != "unknown" and not belief.where(~(clause := logic.clause(doubt))):
            others = others.where(clause)
            yield doubt.kind, doubt.literals
    for _ in range(MOST_CLAUSES):
        if not others:
            return
        state = task.member(others)
        cube = [literal_in(state, fact) for fact in unknown]
        needed: list[int] = []
        within = belief
        while within:  # the literal that empties the belief is needed, and those after it are not
            part, count = within, 0
            while part:
                part, count = part.where(logic.literal(cube[count], plain)), count + 1
            needed.append(cube[count - 1])
            within, cube = within.where(logic.literal(needed[-1], plain)), cube[: count - 1]
        ruled_out = others
        for literal in needed:
            ruled_out = ruled_out.where(logic.literal(literal, plain))
        others -= ruled_out
        yield "or", [literal ^ 1 for literal in needed]
