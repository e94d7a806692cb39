"""Orders derived predicates so that each is settled before another negates it."""

from planner.pddl.reading.names import show
from planner.pddl.reading.syntax import Literal, Schema, literals
from planner.support.graphs import strong_components
from planner.support.limits import Limits


def stratify(axioms: list[Schema], limits: Limits) -> dict[str, int]:
    """The least levels such that a definition negates only predicates of lower ones."""
    uses: dict[str, list[tuple[Literal, Schema]]] = {axiom.name: [] for axiom in axioms}
    for axiom in axioms:
        limits.check()
        uses[axiom.name] += [(x, axiom) for x in literals(axiom.condition) if x.predicate in uses]
    levels: dict[str, int] = {}
    for component in strong_components(uses, lambda name: [x.predicate for x, _ in uses[name]]):
        level = 0
        for used, axiom in [use for name in component for use in uses[name]]:
            if used.predicate in levels:
                level = max(level, levels[used.predicate] + (not used.positive))
            elif not used.positive:
                raise axiom.place.error(
                    f"the derived predicate {show(axiom.name)} depends on its own negation, "
                    "so the definitions cannot be stratified"
                )
        levels |= dict.fromkeys(component, level)
    return levels
