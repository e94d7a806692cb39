"""Finds a weak plan for a state, or proves that the state has no plan, and learns from both."""

from collections.abc import Container, Generator
from functools import partial
from typing import TypeAlias, TypeVar

from planner.factored.matching import ConditionIndex
from planner.replan.controller import Target
from planner.replan.space import Move, Space
from planner.replan.tuning import (
    FIRST_WORK,
    FUEL_STEPS,
    FUEL_WEIGHTS,
    GIVING_UP,
    REJOIN_STATES,
    SEARCH_STATES,
)
from planner.replan.weak.agenda import Agenda
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.landmarks import Landmarks
from planner.replan.weak.route import Route
from planner.replan.weak.search import WeakSearch

Found = TypeVar("Found")
Pausing: TypeAlias = Generator[None, None, Found]  # it yields where another solver may have a turn


class Restart(Exception):
    """This attempt has had all the effort that it was allowed."""


class Scout:
    """The planner for weak plans. It outlives each attempt, and so does what it has learned."""

    def __init__(self, space: Space, dead_ends: DeadEnds | None = None) -> None:
        self._space = space
        self.dead_ends = dead_ends or DeadEnds(space)
        self._agenda = Agenda(space)
        self._rejoin_states = REJOIN_STATES.stop
        self._first_budget = min(SEARCH_STATES, 2 + FIRST_WORK // (1 + len(space.ground.actions)))
        self._patience = SEARCH_STATES
        self._by_landmarks = False
        self.allowance = 0.0
        self.stranded: list[bytes] = []

    def serve(self, havens: list[ConditionIndex], avoid: Container[bytes] = ()) -> None:
        """From now on, a weak plan may end in any state that one of the `havens` matches."""
        self._search = partial(WeakSearch, self.dead_ends, havens, avoid)

    def find(
        self, state: bytes, cause: Move | None, rejoin: Target | None
    ) -> Pausing[list[Move] | None]:
        """A weak plan from the state that `cause` led to, if possible by way of `rejoin`.

        Without one, either the state has no plan and `cause` is now forbidden, or `stranded` has
        the states that are without a plan as long as those in `avoid` are.
        """
        self.allowance -= 1
        if self.allowance < 0:
            raise Restart
        yield
        self.stranded = []
        moves = self._rejoin(state, rejoin) or (yield from self._pursue(state, cause))
        if moves and self._space.techniques.twins and self._space.criterion.retries:
            return self._search(state, self._space.goal).mildest(moves)
        return moves

    def _rejoin(self, state: bytes, target: Target | None) -> list[Move] | None:
        """A slip is often cheap to undo, and then needs no new plan."""
        if target is None or not self._space.techniques.rejoin:
            return None
        search = self._search(state, tuple(target.condition))
        search.only_certain = not self._space.criterion.retries  # then more risk mends nothing
        if search.run(self._rejoin_states):
            wanted = max(self._rejoin_states, 3 * len(search.inside))
            self._rejoin_states = min(wanted, REJOIN_STATES.stop)
            return search.plan()
        if not search.exhausted:
            self._rejoin_states = max(self._rejoin_states * 3 // 4, REJOIN_STATES.start)
        return None

    def _pursue(self, state: bytes, cause: Move | None) -> Pausing[list[Move] | None]:
        """The complete search takes turns with quicker, incomplete ones, on ever larger budgets."""
        space = self._space
        if self._by_landmarks and (moves := self._count_landmarks(state, self._first_budget)):
            return moves
        search = self._search(state, space.goal)
        budget, turn = self._first_budget, 0
        if self.dead_ends.states:
            search.skip_outdone()
        while not search.run(budget):
            if search.exhausted:
                if cause is not None:
                    self._learn(search, cause)
                return None
            yield
            turn += 1
            if space.techniques.agenda and len(space.ground.goal) > 1:
                route = Route(space, state, self._search)
                if self._agenda.complete(route, SEARCH_STATES * turn):
                    return route.moves()
            if search.retreats() > SEARCH_STATES // 5:
                moves = self._count_landmarks(state, budget)
                if moves is None and budget > SEARCH_STATES:
                    search.skip_outdone()
                    moves = self._save_fuel(state, turn, 2 * budget)
                if moves is not None:
                    return moves
            if (
                cause is not None
                and search.retreats() > self._patience
                and space.techniques.restarts
            ):
                # This may be a dead end too vast to prove. Other plans may never come here.
                self._patience *= 2
                space.penalise(cause[1], GIVING_UP)
                raise Restart
            budget = 2 * budget + SEARCH_STATES
        return search.plan()

    def _count_landmarks(self, state: bytes, budget: int) -> list[Move] | None:
        """For as long as this works, later searches begin with it."""
        if not self._space.techniques.landmarks or self._space.is_dead(state):
            return None
        search = self._search(state, self._space.goal)
        search.landmarks = Landmarks(self._space, state)
        self._by_landmarks = bool(search.landmarks.all) and search.run(budget)
        return search.plan() if self._by_landmarks else None

    def _save_fuel(self, state: bytes, turn: int, budget: int) -> list[Move] | None:
        """Weighted A* on the fuel, which the relaxation never runs out of."""
        burned, prices = self.dead_ends.likeness.burned, self._space.exploration.prices
        if not burned:
            return None
        steps_a_level = FUEL_STEPS * len(burned) / sum(burned.values())
        search = self._search(state, self._space.goal)
        search.skip_outdone()
        search.worth_of_level = steps_a_level / FUEL_WEIGHTS[turn % len(FUEL_WEIGHTS)]
        usual = {action: prices[action] for action in burned}
        for action, levels in burned.items():
            prices[action] = steps_a_level * levels
        try:
            return search.plan() if search.run(budget) else None
        finally:
            for action, price in usual.items():
                prices[action] = price

    def _learn(self, search: WeakSearch, cause: Move) -> None:
        if search.avoided:
            self.stranded = search.inside
        elif not search.inside:
            self.dead_ends.forbid(cause, search.start)
        else:
            self.dead_ends.remember(search.inside)
            if self._space.techniques.penalty:
                # The heuristic did not see this coming, and may not see the next one like it.
                self._space.penalise(cause[1], 1)
