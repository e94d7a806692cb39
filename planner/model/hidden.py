"""What a problem offers when its states are beliefs about another problem's."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from planner.model.overrides import variant
from planner.model.problem import Action, Problem, State

if TYPE_CHECKING:
    from random import Random

Seen: TypeAlias = Any  # a percept; in a PDDL task, the (atom, truth) pairs that tell it from others
MOST_NAMED = 40  # facts, in each part of what is known


class HiddenProblem(Problem[State, Action]):
    """`world` has the true states. A belief is a set, with `&`, `|`, `-` and `<=`."""

    world: Problem[Any, Any]
    ground: Any = None  # the world's ground task, if it has hidden facts of its own
    ruled: Any = None  # if it has rules on the whole run: the true states' problem with those
    controller_class: Any = None  # if its plans need a kind of their own

    @abstractmethod
    def percepts(self, belief: State, action: Action) -> Sequence[tuple[Seen, State]]:
        """Each of `results`, after the percept that tells the agent so."""

    def whole_percepts(self, belief: State, action: Action) -> Sequence[tuple[Any, State]]:
        """As `percepts`, but with each percept as the agent reports it."""
        return self.percepts(belief, action)

    def resumed(self, before: Any, followed: Any, belief: State, sensed: frozenset[str]) -> Any:
        """This problem, starting from what is known in the middle of a run.

        `belief` is of the problem `followed`, in a run that began as one of `before` and has
        `sensed` some atoms. Where this start differs from that of `before`, it is of the present.
        """
        start = belief if self.initial == before.initial else self.initial & belief  # type: ignore[operator]
        return variant(self, initial=start or self.initial)

    @abstractmethod
    def seen_in(self, action: Action, state: Any) -> Hashable:
        """What the agent gives `Executor.observe` once the action has led to this true state."""

    @abstractmethod
    def starts(self) -> Iterable[Any]:
        """The true states that may be the first."""

    @abstractmethod
    def count_starts(self) -> int:
        """How many `starts` there are, which may be too many to list."""

    @abstractmethod
    def random_start(self, random: "Random") -> Any:
        """One of the `starts`, each as likely as any other."""

    @abstractmethod
    def start_with(self, text: str) -> Any:
        """The true initial state that the user's text names."""

    @abstractmethod
    def seen_from(self, state: Any) -> Problem[Any, Any]:
        """The world, starting in this true state."""

    @cached_property
    def fingerprint(self) -> str:
        """What identifies a ground task in plan files."""
        return ""

    def known_at(self, controller: Any) -> Sequence[str]:
        """What the agent knows at each node, and last at the end; or nothing."""
        return [*map(self.describe, controller.beliefs), "goal"] if controller.beliefs else ()

    def observers(self) -> dict[int, list[str]]:
        """For each uncertain fact, the actions that observe it. Only a ground task has facts."""
        return {}

    def costs_are_seen(self) -> bool:
        """Whether the cost of a step is the same in every state of a belief."""
        return True

    def observed(self, action: Action) -> tuple[str, ...] | None:
        """The atoms that the action shows, where a percept is a set of atoms."""
        return None

    def worded(self, action: Action, seen: Seen) -> tuple[Seen, str]:
        """One of `percepts` as a controller keeps it, and its text if that is not evident."""
        return seen, ""

    def percept_text(self, action: Action, percept: Any) -> str | None:
        """What `seen_in` has given, for people; None if that is nothing."""
        if (observed := self.observed(action)) is not None:
            return " ".join([x if x in percept else f"(not {x})" for x in observed]) or None
        return None if percept is None else str(percept)

    def knowledge(self, known: int) -> str:
        """What is known in a ground task, given a bit for each literal that is."""
        return known_text(self.ground.facts[: self.ground.named_count], known)

    def dearest(self, belief: State, action: Action, after: State) -> float:
        """The most that a step of a controller can cost, which was chosen for this belief."""
        return self.cost(belief, action, after)

    def only_looks(self, action: Action) -> bool:
        """Whether this is a free step of the agent's own, which the world does not know."""
        return False


def seen_text(seen: Seen) -> str:
    return " and ".join([atom if true else f"(not {atom})" for atom, true in seen]) or "nothing new"


def known_text(facts: Sequence[str], known: int) -> str:
    """The facts that surely hold, and the unknown ones. `known` has a bit for each sure literal."""
    parts = []
    for title, bits in ("known", 1), ("unknown", 0):
        names = [name for fact, name in enumerate(facts) if known >> 2 * fact & 3 == bits]
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        if names:
            parts.append(f"{title}: {' '.join(names[:MOST_NAMED])}{more}")
    return "; ".join(parts) or "known: no fact holds"
