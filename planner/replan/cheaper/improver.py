"""Improves the plan in hand in rounds, and keeps only what proves cheaper."""

from collections.abc import Iterator
from functools import cached_property
from math import inf, isclose, log
from typing import Any

from planner.factored.ground import GroundTask
from planner.plan import Plan
from planner.replan.cheaper.effort import Effort, estimate_work
from planner.replan.cheaper.legs import DEAREST, Leg, Legs, price_of
from planner.replan.cheaper.polishing import ROUNDING, Polisher
from planner.replan.cheaper.rebuilding import Rebuilding
from planner.replan.cheaper.tuning import (
    BOUND_WORK,
    EXACT_STATE_WORK,
    FIRST_ROUND,
    GAIN,
    LATER_ROUNDS,
    MOST_AGAIN,
    PLAIN,
    PRICED,
    ROUND_AGAIN,
    SET_UP_WORK,
    SIZE_AVERSION,
    Budget,
)
from planner.replan.cheaper.values import Valued
from planner.replan.controller import Node, as_controller
from planner.replan.rules import plan_of
from planner.replan.weak.dead_ends import DeadEnds
from planner.search.solver import NOTHING_NEW, Progress, Solver


class Improver:
    """`root` is the first plan, which took `states` to find. `best` is always a whole plan."""

    def __init__(self, dead_ends: DeadEnds, root: Node, states: int) -> None:
        self._space = space = dead_ends.space
        self._dead_ends, self._legs = dead_ends, Legs(space)
        self.best = self._current = self._valued(root)
        graph = space.exploration.graph
        self._effort = Effort(10 + estimate_work(graph.node_count, graph.operator_count))
        work = self._effort.state_work * states + 60 * len(self.best.nodes)
        self._first_work = min(work, MOST_AGAIN)

    def progress(self) -> Progress:
        best = self.best
        return Progress(lambda: plan_of(self._space, best.order), best.cost)

    def briefly(self) -> Solver:
        """The solver that spends the fixed budget of the default plan."""
        return Rounds(self, self._brief_rounds())

    def endlessly(self) -> "Rounds":
        """The solver that never stops improving."""
        return Rounds(self, self._endless_rounds())

    def states_for_a_proof(self) -> int | None:
        """The budget's share for an exact solver: 0 for a bound alone, and None for nothing."""
        if self._is_done() or BOUND_WORK * len(self._space.ground.actions) >= self._budget.exact:
            return None
        states = int(self._budget.exact / (EXACT_STATE_WORK + self._one_pass / 2))
        return states if states > 2 * len(self.best.nodes) else 0

    def adopt(self, plan: Plan[bytes, Any], most_states: int) -> Progress:
        """The best plan, once another solver's has been considered, unless that is too large."""
        if isinstance(root := as_controller(self._space, plan, most_states), Node):
            self._consider(root)
        return self.progress()

    @cached_property
    def _budget(self) -> Budget:
        return PRICED if _is_priced(self._space.ground, self._space.criterion.retries) else PLAIN

    @cached_property
    def _one_pass(self) -> float:
        """The work of an estimate for each step of the first plan's main line."""
        return self._effort.state_work * len(self._main_line())

    def _brief_rounds(self) -> Iterator[None]:
        if self._is_done():
            return
        budget, effort, first = self._budget, self._effort, self._first_work
        at_first = budget.at_first + budget.again_at_first * first
        at_first += budget.passes * min(self._one_pass, MOST_AGAIN / 2)
        if at_first <= SET_UP_WORK * len(self._space.ground.actions):
            return
        if budget is PRICED:
            self._plan_by_costs(at_first / 2)
            yield
        effort.allow(at_first, budget.reward, budget.at_most + budget.again_at_most * first)
        failures = 0
        while failures < 2 and effort.left() > 0 and not self._is_done():
            best = self.best
            has_more = self._round(budget.patience)
            yield
            if not has_more:
                return
            failures = failures + 1 if self.best is best else 0

    def _endless_rounds(self) -> Iterator[None]:
        """Once a plan has gone as long without a gain as its gains took, another is begun."""
        effort, allowance = self._effort, FIRST_ROUND
        if not self._is_done():
            self._plan_by_costs(FIRST_ROUND / 2 + self._first_work)
            yield
        begun = gained = effort.spent
        while not self._is_done():
            current, before = self._current, effort.spent
            effort.allow(max(allowance, ROUND_AGAIN * self._first_work))
            if before - gained > gained - begun + effort.left():
                begun = before
                self._begin_afresh(3 * effort.left())
            else:
                self._round(inf)
            if self._current is not current:
                gained = effort.spent
            allowance = LATER_ROUNDS
            yield

    def _is_done(self) -> bool:
        return not 0 < self.best.cost < DEAREST

    @cached_property
    def _polisher(self) -> Polisher:
        return Polisher(self._dead_ends, self._legs, self._effort)

    def _main_line(self) -> list[Leg]:
        run = self._current.run_from(self._space.task.initial)
        return [self._legs.of(action)[number] for action, number in run]

    def _round(self, patience: float) -> bool:
        """Polish the main line and build around it. True if the slips leave more to try."""
        space, old, polisher, effort = self._space, self._current, self._polisher, self._effort
        line = better = self._main_line()
        course = polisher.course(space.task.initial, space.ground.goal)
        started, windows = effort.spent, patience * (3 + len(line)) / (4 if old.slips else 1)
        for polished in polisher.polished(course, line, windows, 1 / old.cost):
            better = polished
            if old.slips and effort.spent - started > effort.left():  # they get the other half
                break
        gain = 1 - price_of(better) / price_of(line) if price_of(line) else 0
        # A gain is lost unless the controller is finished, so that may overdraw the budget.
        most = max(effort.left(), 0) + 100 * len(better) + self._first_work * min(10 * gain, 1.5)
        if gain < ROUNDING and (not old.slips or most < 50 * len(old.nodes)):
            return False
        root = self._rebuilding().run(course.moves(better), most)
        if not isinstance(root, Node):
            return False
        new = self._consider(root)
        self._legs.learn(new.values)
        return bool(old.slips or new.slips)

    def _plan_by_costs(self, most_work: float) -> None:
        """The first plan counted steps, and may be far from any good one."""
        self._effort.allow(most_work / 2)
        self._begin_afresh(most_work)
        self._current = self.best

    def _begin_afresh(self, most_work: float) -> None:
        self._space.count_costs()
        root = self._rebuilding().run(None, most_work)
        if isinstance(root, Node):
            new = self._consider(root)
            if 0 < new.cost < DEAREST:
                self._current = new

    def _rebuilding(self) -> Rebuilding:
        return Rebuilding(self._dead_ends, self._legs, self._polisher, self._effort, self._current)

    def _valued(self, root: Node) -> Valued:
        valued = Valued(self._space, root)
        return Valued(self._space, root) if valued.shortcut() else valued

    def _consider(self, root: Node) -> Valued:
        new = self._valued(root)
        self._effort.spend(400 + 40 * len(new.nodes))
        if _is_better(new, self._current):
            self._current = new
        if _is_better(new, self.best):
            self.best = new
        return new


class Rounds(Solver):
    """A turn is one round of improving, and gives the plan if that is a new one."""

    def __init__(self, improver: Improver, rounds: Iterator[None]) -> None:
        self._improver, self._rounds = improver, rounds
        self._given: Valued | None = None

    @property
    def work(self) -> float:
        return self._improver._effort.spent

    def advance(self, work: float) -> Progress:
        self.finished = next(self._rounds, True) is True
        if self._improver.best is self._given:
            return NOTHING_NEW
        self._given = self._improver.best
        return self._improver.progress()


def _is_better(new: Valued, old: Valued) -> bool:
    growth = max(log((len(new.nodes) + 10) / (len(old.nodes) + 10)), 0)
    return new.cost * (1 + SIZE_AVERSION * growth) < old.cost * (1 - GAIN)


def _is_priced(ground: GroundTask, on_average: bool) -> bool:
    """Whether the task has costs other than 1, or uneven odds where those count."""
    return any(
        outcome.cost != 1 or (on_average and not isclose(outcome.chance * len(action.outcomes), 1))
        for action in ground.actions
        for outcome in action.outcomes
    )
