"""What is hidden in a ground task, and what its actions let the agent see. Plain data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

# A literal; or "and", "or", "oneof" or "not", with its parts.
Formula: TypeAlias = "int | tuple[str, tuple[Formula, ...]]"


class InitialClause(NamedTuple):
    """A clause about the initial state. Its facts need not be as `GroundTask.initial` has them."""

    kind: str  # "oneof": exactly one literal holds; "or": at least one; "unknown"; or "formula"
    literals: tuple[int, ...]  # for a formula, all those in it
    formula: "Formula | None" = None

    def stated(self) -> Formula:
        """What must hold at the start."""
        if self.formula is not None:
            return self.formula
        return ("and", ()) if self.kind == "unknown" else (self.kind, self.literals)


class SensorModel(NamedTuple):
    """The possible initial states, and what the agent sees after each action."""

    clauses: tuple[InitialClause, ...]
    sensors: tuple[tuple[int, ...], ...]  # by action, the facts that are seen after its effects
    observed: tuple[tuple[str, ...], ...]  # their atoms, and observed atoms that never change
    uncertain: tuple[int, ...]  # see `uncertain_facts`
    assumed: tuple[int, ...] = ()  # literals of derived facts, which hold at first too
    exclusive: tuple[tuple[int, ...], ...] = ()  # uncertain facts, of which one holds at most
    # For a `Model`, by action: the names that a percept must give, each with its atom if it is a
    # condition and no variable. The other `visible` variables follow from what the agent knew.
    shown: Mapping[str, Mapping[str, str | None]] = {}
    visible: tuple[str, ...] = ()

    def with_exclusive(self, groups: Iterable[Sequence[int]]) -> "SensorModel":
        """With more such groups. The facts of each stand together, or a diagram would be huge."""
        uncertain = set(self.uncertain)
        kept = [tuple([x for x in own if x in uncertain]) for own in (*self.exclusive, *groups)]
        group_of = {fact: group for group in kept if len(group) > 1 for fact in group}
        order = dict.fromkeys([group_of.get(fact, (fact,)) for fact in self.uncertain])
        return self._replace(
            uncertain=tuple([fact for group in order for fact in group]),
            exclusive=tuple([group for group in order if len(group) > 1]),
        )
