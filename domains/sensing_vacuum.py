"""The textbook's vacuum worlds for an agent that sees nothing, or only its own square."""

from collections.abc import Iterable

from domains.vacuum import ErraticVacuum, SlipperyVacuum, Vacuum
from planner import BeliefProblem, UsageError

MOST_SQUARES = 12  # a belief lists its states
_WORLDS = {"plain": Vacuum, "erratic": ErraticVacuum, "slippery": SlipperyVacuum}


class SensorlessVacuum(BeliefProblem[int]):
    """The agent may start in any state. `world` is "plain", "erratic" or "slippery"."""

    def __init__(self, squares: int = 2, world: str = "plain") -> None:
        rules = _rules(squares, world)
        super().__init__(rules, rules.states())


class SensingVacuum(BeliefProblem[int]):
    """The agent sees where it is, and any dirt there. By default that is dirt, on the left."""

    def __init__(
        self, squares: int = 2, world: str = "plain", initial: Iterable[int] | None = None
    ) -> None:
        rules = _rules(squares, world)
        if initial is None:
            initial = [s for s in rules.states() if rules.local_percept(s) == (0, "Dirty")]
        super().__init__(rules, initial, rules.local_percept)
        if not all(state in rules.states() for state in self.initial):
            raise UsageError(f"initial must hold states from 1 to {len(rules.states())}")


def _rules(squares: int, world: str) -> Vacuum:
    if not isinstance(world, str) or world not in _WORLDS:
        raise UsageError(f"world must be one of {', '.join(_WORLDS)}, not {world!r}")
    rules = _WORLDS[world](squares)
    if rules.squares > MOST_SQUARES:
        raise UsageError(f"squares must be at most {MOST_SQUARES}, as beliefs list their states")
    return rules
