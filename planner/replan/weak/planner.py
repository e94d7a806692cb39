"""Finds a weak plan for a state, or proves that the state has no plan, and learns from both."""

from collections.abc import Container, Generator
from functools import partial
from typing import TypeAlias, TypeVar

from planner.factored.matching import ConditionIndex
from planner.replan.controller import Target
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import (
    BRIEF_STATES,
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
from planner.replan.weak.search import WeakSearch

Found = TypeVar("Found")
Pausing: TypeAlias = Generator[None, None, Found]  # it yields where another solver may have a turn


class Restart(Exception):
    """This attempt has had all the effort that it was allowed."""


class WeakPlanner:
    """Finds weak plans by a portfolio of searches, and learns from each dead end that it meets."""

    def __init__(self, space: SearchSpace, dead_ends: DeadEnds | None = None) -> None:
        self._space = space
        self.dead_ends = dead_ends or DeadEnds(space)
        self._agenda = Agenda(space)
        self._rejoin_states = REJOIN_STATES.stop
        size = 1 + len(space.ground.actions) + len(space.ground.axioms)
        self._first_budget = min(SEARCH_STATES, 2 + FIRST_WORK // size)
        self._patience = SEARCH_STATES
        self._by_landmarks = False  # while they soon find a plan, searches begin with them
        self._by_agenda = False  # while it finds the plans that FF misses, FF's first turn is brief
        self.allowance = 0.0
        self.stranded: list[bytes] = []

    def serve(self, solved: list[ConditionIndex], avoid: Container[bytes] = ()) -> None:
        """From now on, a weak plan may end in any state that an index in `solved` matches."""
        self._search = partial(WeakSearch, self.dead_ends, solved, avoid)

    def find(
        self, state: bytes, cause: WeakStep | None, rejoin: Target | None
    ) -> Pausing[list[WeakStep] | None]:
        """A weak plan from the state that `cause` led to, if possible by way of `rejoin`.

        Without one, either the state has no plan and `cause` is now forbidden, or `stranded` has
        the states that are without a plan as long as those in `avoid` are.
        """
        self.allowance -= 1
        if self.allowance < 0:
            raise Restart
        yield
        self.stranded = []
        steps = self._rejoin(state, rejoin) or (yield from self._pursue(state, cause))
        if steps and self._space.techniques.equivalents and self._space.criterion.retries:
            return self._search(state, self._space.goal).mildest(steps)
        return steps

    def _rejoin(self, state: bytes, target: Target | None) -> list[WeakStep] | None:
        """A short weak plan back to where the intended outcome would have led, if one is found."""
        if target is None or not self._space.techniques.rejoin:
            return None
        search = self._search(state, tuple(target.condition))
        search.only_certain = not self._space.criterion.retries  # then more risk is no help
        if search.run(self._rejoin_states):
            wanted = max(self._rejoin_states, 3 * len(search.expanded))
            self._rejoin_states = min(wanted, REJOIN_STATES.stop)
            return search.plan()
        if not search.exhausted:
            self._rejoin_states = max(self._rejoin_states * 3 // 4, REJOIN_STATES.start)
        return None

    def _pursue(self, state: bytes, cause: WeakStep | None) -> Pausing[list[WeakStep] | None]:
        """A weak plan to a solved state, or None once the complete search is exhausted.

        That search takes turns with quicker, incomplete ones, on ever larger budgets. Once FF alone
        has stalled, it begins again with landmarks too.
        """
        space = self._space
        search = self._complete_search(state, self._by_landmarks)
        agenda = self._agenda.turns(state, self._search, SEARCH_STATES)
        numeric = None
        budget, turn = self._first_budget, 0
        if self._by_agenda:
            budget = min(budget, BRIEF_STATES)
        while not search.run(budget):
            self._by_landmarks = False
            if search.exhausted:
                if cause is not None:
                    self._learn(search, cause)
                return None
            yield
            turn += 1
            # A strong plan cannot count on repeating an outcome, so there the agenda goes first.
            if space.ground.numbers and (space.criterion.retries or turn > 1):
                from planner.replan.weak.numeric import NumericTurns

                numeric = numeric or NumericTurns(space, partial(self._search, state, space.goal))
                if numeric.proves_dead(budget):
                    self.dead_ends.remember([state])
                    return None
                if steps := numeric.plan(budget):
                    return steps
            has_agenda = space.techniques.agenda and len(space.ground.goal) > 1
            steps = next(agenda, None) if has_agenda else None
            if space.ground.numbers and not space.criterion.retries:
                self._by_agenda = bool(steps) and turn == 1
            if steps:
                return steps
            if search.retreats() > SEARCH_STATES // 5:
                if space.techniques.landmarks and search.landmarks is None:
                    search = self._complete_search(state, True)
                    self._by_landmarks = search.run(budget)
                    if self._by_landmarks:
                        break
                if budget > SEARCH_STATES:
                    search.prune_dominated()
                    if steps := self._save_fuel(state, turn, 2 * budget):
                        return steps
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

    def _complete_search(self, state: bytes, with_landmarks: bool) -> WeakSearch:
        search = self._search(state, self._space.goal)
        if with_landmarks and not self._space.is_dead(state):
            search.landmarks = Landmarks(self._space, state)
        if self.dead_ends.states:
            search.prune_dominated()
        return search

    def _save_fuel(self, state: bytes, turn: int, budget: int) -> list[WeakStep] | None:
        """A weak plan by weighted A* on the resources, which the relaxation never runs out of."""
        burned, prices = self.dead_ends.dominance.burned, self._space.exploration.prices
        if not burned:
            return None
        steps_a_level = FUEL_STEPS * len(burned) / sum(burned.values())
        search = self._search(state, self._space.goal)
        search.prune_dominated()
        worth = steps_a_level / FUEL_WEIGHTS[turn % len(FUEL_WEIGHTS)]
        search.guide = lambda state, ff: ff - worth * sum(self.dead_ends.dominance.levels(state))
        usual = {action: prices[action] for action in burned}
        for action, levels in burned.items():
            prices[action] = steps_a_level * levels
        try:
            return search.plan() if search.run(budget) else None
        finally:
            for action, price in usual.items():
                prices[action] = price

    def _learn(self, search: WeakSearch, cause: WeakStep) -> None:
        """Record what an exhausted search has proved, from the state that `cause` led to."""
        if search.avoided:
            self.stranded = search.expanded
        elif not search.expanded:
            self.dead_ends.forbid(cause, search.start)
        else:
            self.dead_ends.remember(search.expanded)
            if self._space.techniques.penalty:
                # The heuristic did not see this coming, and may not see the next one like it.
                self._space.penalise(cause[1], 1)
