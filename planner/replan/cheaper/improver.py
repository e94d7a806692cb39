"""Improves the plan in hand in rounds, and keeps only what proves cheaper."""

from collections.abc import Iterator
from functools import cached_property
from math import inf, isclose, log

from planner.factored.ground import GroundTask
from planner.replan.cheaper.effort import Effort, estimate_work
from planner.replan.cheaper.exact import solve_exactly
from planner.replan.cheaper.legs import DEAREST, Leg, Legs, price_of
from planner.replan.cheaper.polishing import ROUNDING, Polisher
from planner.replan.cheaper.rebuilding import Rebuilding
from planner.replan.cheaper.tuning import (
    FIRST_ROUND,
    GAIN,
    LATER_ROUNDS,
    MOST_AGAIN,
    PLAIN,
    PRICED,
    ROUND_AGAIN,
    SIZE_AVERSION,
)
from planner.replan.cheaper.values import Valued
from planner.replan.controller import Node
from planner.replan.weak.dead_ends import DeadEnds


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
        self._floor = 0.0

    def briefly(self) -> None:
        """Spend the fixed budget of the default plan."""
        if self._is_done():
            return
        ground, effort, first = self._space.ground, self._effort, self._first_work
        budget = PRICED if _is_priced(ground, self._space.criterion.retries) else PLAIN
        one_pass = effort.state_work * len(self._main_line())
        if 15 * len(ground.actions) < budget.exact:
            self._prove(int(budget.exact / (40 + one_pass / 2)))
        at_first = budget.at_first + budget.again_at_first * first
        at_first += budget.passes * min(one_pass, MOST_AGAIN / 2)
        if self._is_done() or at_first <= 3 * len(ground.actions):  # the work of getting ready
            return
        if budget is PRICED:
            self._plan_by_costs(at_first / 2)
        effort.allow(at_first, budget.reward, budget.at_most + budget.again_at_most * first)
        failures = 0
        while failures < 2 and effort.left() > 0 and not self._is_done():
            best = self.best
            if not self._round(budget.patience):
                return
            failures = failures + 1 if self.best is best else 0

    def rounds(self) -> Iterator[float]:
        """Improve without end, and tell the work of each round.

        Once a plan has gone as long without a gain as its gains took, another is begun.
        """
        effort, allowance = self._effort, FIRST_ROUND
        if not self._is_done():
            self._plan_by_costs(FIRST_ROUND / 2 + self._first_work)
            yield effort.spent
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
            yield effort.spent - before

    def _is_done(self) -> bool:
        return not self._floor * (1 + GAIN) < self.best.cost < DEAREST

    @cached_property
    def _polisher(self) -> Polisher:
        return Polisher(self._dead_ends, self._legs, self._effort)

    def _main_line(self) -> list[Leg]:
        run = self._current.run_from(self._space.task.initial)
        return [self._legs.of(action)[number] for action, number in run]

    def _prove(self, most_states: int) -> None:
        hopeful = most_states > 2 * len(self.best.nodes)
        self._floor, root = solve_exactly(self._space, self.best.cost, most_states * hopeful)
        if root is not None:
            self._consider(root)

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
