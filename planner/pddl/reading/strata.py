"""Orders derived predicates so that each is settled before another negates it."""

from planner.pddl.reading.names import show
from planner.pddl.reading.syntax import Schema, literals
from planner.support.limits import Limits


def stratify(axioms: list[Schema], limits: Limits) -> dict[str, int]:
    """The least levels such that a definition negates only predicates of lower ones.

    This is Kosaraju's algorithm: predicates that define each other come as one component, after
    all that they use.
    """
    uses: dict[str, list[tuple[str, bool, Schema]]] = {axiom.name: [] for axiom in axioms}
    users: dict[str, list[str]] = {name: [] for name in uses}
    for axiom in axioms:
        limits.check()
        for literal in literals(axiom.condition):
            if literal.predicate in uses:
                uses[axiom.name].append((literal.predicate, not literal.positive, axiom))
                users[literal.predicate].append(axiom.name)
    finished, todo = [], [(name, False) for name in uses]
    while todo:
        name, done = todo.pop()
        if done:
            finished.append(name)
        elif name in users:
            todo += [(name, True), *[(user, False) for user in users.pop(name)]]
    levels: dict[str, int] = {}
    for first in reversed(finished):
        component, waiting, level = set(), [first], 0
        while waiting:
            name = waiting.pop()
            if name in levels or name in component:
                continue
            component.add(name)
            for used, negated, axiom in uses[name]:
                if used in levels:
                    level = max(level, levels[used] + negated)
                elif negated:
                    raise axiom.place.error(
                        f"the derived predicate {show(name)} depends on its own negation, "
                        "so the definitions cannot be stratified"
                    )
                else:
                    waiting.append(used)
        levels |= dict.fromkeys(component, level)
    return levels
