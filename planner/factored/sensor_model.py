"""What is hidden in a ground task, and what its actions let the agent see. Plain data."""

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
