"""Improves the plan in hand in rounds, and keeps only what proves cheaper."""

from collections.abc import Iterator
from functools import cached_property
from math import inf, isclose, log
from typing import Any

from planner.factored.ground import GroundTask
from planner.plan import Plan
from planner.replan.controller import RuleNode, as_controller
from planner.replan.improvement import tuning
from planner.replan.improvement.determinisation import DEAREST, Determinisation, Operator, price_of
from planner.replan.improvement.effort import Effort, estimate_work
from planner.replan.improvement.evaluation import EvaluatedController
from planner.replan.improvement.neighbourhood import ROUNDING, NeighbourhoodSearch
from planner.replan.improvement.rebuilding import RebuildingPlanner
from planner.replan.rules import plan_of
from planner.replan.weak.dead_ends import DeadEnds
from planner.search.solver import NOTHING_NEW, Progress, Solver


class Improver(Solver):
    """Makes a controller cheaper. `best` is a whole plan at all times.

    `root` is the first plan, which took `states` to find.
    """

    def __init__(self, dead_ends: DeadEnds, root: RuleNode, states: int) -> None:
        self._space = space = dead_ends.space
        self._dead_ends, self._determinisation = dead_ends, Determinisation(space)
        self.best = self._current = self._evaluated(root)
        graph = space.exploration.graph
        estimate = estimate_work(graph.node_count, graph.operator_count)
        estimate *= tuning.GAUGED_ESTIMATE if space.ground.comparisons else 1
        self.effort = Effort(tuning.WEAK_STATE_WORK + estimate)
        work = self.effort.state_work * states + tuning.FIRST_NODE_WORK * len(self.best.nodes)
        self._whole_first_work, self._first_work = work, min(work, tuning.MOST_AGAIN)
        self._rounds = self._brief_rounds()
        self._given: EvaluatedController | None = None

    def progress(self) -> Progress:
        best = self.best
        return Progress(lambda: plan_of(self._space, best.order), best.cost)

    def begin_endless_rounds(self) -> None:
        """Go on until a limit, in place of spending the fixed budget of the default plan."""
        self._rounds = self._endless_rounds()

    def advance(self, work: float) -> Progress:
        """Do one round, and give the best plan if it is a new one."""
        self.finished = next(self._rounds, True) is True
        given, self._given = self._given, self.best
        return NOTHING_NEW if self.best is given else self.progress()

    def states_for_a_proof(self) -> int | None:
        """The budget's share for an exact solver: 0 for a bound alone, and None for nothing."""
        if (
            self._is_done()
            or tuning.BOUND_WORK * len(self._space.ground.actions) >= self._budget.exact
        ):
            return None
        states = int(self._budget.exact / (tuning.EXACT_STATE_WORK + self._one_pass / 2))
        return states if states > 2 * len(self.best.nodes) else 0

    def adopt(self, plan: Plan[bytes, Any], most_states: int) -> Progress:
        """The best plan, once another solver's has been considered, unless that is too large."""
        if isinstance(root := as_controller(self._space, plan, most_states), RuleNode):
            self._consider(root)
        return self.progress()

    @cached_property
    def _budget(self) -> tuning.Budget:
        ground = self._space.ground
        if not _is_priced(ground, self._space.criterion.retries):
            return tuning.PLAIN
        return tuning.STRAIGHT if ground.numbers and not self.best.branchings else tuning.PRICED

    @cached_property
    def _one_pass(self) -> float:
        """The work of an estimate for each step of the first plan's main plan."""
        return self.effort.state_work * len(self._main_plan())

    def _brief_rounds(self) -> Iterator[None]:
        if self._is_done():
            return
        budget, effort, first = self._budget, self.effort, self._first_work
        at_first = budget.at_first + budget.again_at_first * first
        at_first += budget.passes * min(self._one_pass, tuning.MOST_AGAIN / 2)
        at_most = budget.at_most + budget.again_at_most * first
        if budget is tuning.PRICED and not self._is_at_worst():
            fading = first / self._whole_first_work  # whoever has waited long gets the plan sooner
            at_first, at_most = fading * at_first, fading * at_most
        if at_first <= tuning.SET_UP_WORK * len(self._space.ground.actions):
            return
        if budget is not tuning.PLAIN and self._may_plan_again(at_first / 2):
            whole = tuning.STRONG_AGAIN * first if self._is_at_worst() else 0
            before = self.best
            self._plan_by_costs(max(at_first / 2, min(whole, budget.at_most)))
            yield
            is_large = len(self.best.nodes) > tuning.MOST_RANGED_NODES
            if whole and self._space.ground.numbers and self.best is not before and is_large:
                return
        effort.allow(at_first, budget.reward, at_most)
        failures = 0
        while failures < tuning.MOST_FAILURES and effort.left() > 0 and not self._is_done():
            best = self.best
            has_more = self._round(budget.patience)
            yield
            if not has_more:
                return
            failures = failures + 1 if self.best is best else 0

    def _is_at_worst(self) -> bool:
        """Whether the plan's cost is that of the worst of several runs."""
        return not self._space.criterion.retries and self.best.branchings > 0

    def _may_plan_again(self, most_work: float) -> bool:
        """Not if that is the first search over again, and there is far too little work for it."""
        if self._whole_first_work <= 1.5 * most_work:
            return True
        prices = {x.cost for action in self._space.ground.actions for x in action.outcomes}
        return len(prices) > 1

    def _endless_rounds(self) -> Iterator[None]:
        """Rounds without end. A plan that goes as long without a gain as its gains took is left."""
        effort, allowance = self.effort, tuning.FIRST_ROUND
        if not self._is_done():
            self._plan_by_costs(tuning.FIRST_ROUND / 2 + self._first_work)
            yield
        begun = gained = effort.spent
        while not self._is_done():
            current, before = self._current, effort.spent
            effort.allow(max(allowance, tuning.ROUND_AGAIN * self._first_work))
            if before - gained > gained - begun + effort.left():
                begun = before
                self._begin_afresh(tuning.FRESH_START * effort.left())
            else:
                self._round(inf)
            if self._current is not current:
                gained = effort.spent
            allowance = tuning.LATER_ROUNDS
            yield

    def _is_done(self) -> bool:
        return not 0 < self.best.cost < DEAREST

    @cached_property
    def _neighbourhood(self) -> NeighbourhoodSearch:
        return NeighbourhoodSearch(self._dead_ends, self._determinisation, self.effort)

    def _main_plan(self) -> list[Operator]:
        """The weak plan that the current controller follows in its likeliest or its worst run."""
        return self._determinisation.plan(self._current.run_from(self._space.task.initial))

    def _round(self, patience: float) -> bool:
        """Improve the main plan and rebuild around it. True if another round may gain more."""
        space, old, search, effort = self._space, self._current, self._neighbourhood, self.effort
        plan = better = self._main_plan()
        subproblem = search.subproblem(space.task.initial, space.ground.goal)
        haste = tuning.BRANCHING_HASTE if old.branchings else 1
        started, windows = effort.spent, patience * (tuning.SPARE_STEPS + len(plan)) / haste
        for improved in search.improved(subproblem, plan, windows, 1 / old.cost):
            better = improved
            if (
                old.branchings and effort.spent - started > effort.left()
            ):  # the rest is for recovery
                break
        gain = 1 - price_of(better) / price_of(plan) if price_of(plan) else 0
        overdraft = self._first_work * min(tuning.OVERDRAFT * gain, tuning.MOST_OVERDRAFT)
        most = max(effort.left(), 0) + 2 * tuning.NODE_WORK * len(better) + overdraft
        if gain < ROUNDING and (not old.branchings or most < tuning.NODE_WORK * len(old.nodes)):
            return False
        root = RebuildingPlanner(search, old).run(subproblem.steps(better), most)
        if not isinstance(root, RuleNode):
            return False
        new = self._consider(root)
        self._determinisation.learn(new.values)
        return bool(old.branchings or new.branchings)

    def _plan_by_costs(self, most_work: float) -> None:
        """Try a new plan with costs as the heuristic's prices, as the first counted steps."""
        self.effort.allow(most_work / 2)
        self._begin_afresh(most_work)
        self._current = self.best

    def _begin_afresh(self, most_work: float) -> None:
        self._space.count_costs()
        root = RebuildingPlanner(self._neighbourhood, self._current).run(None, most_work)
        if isinstance(root, RuleNode):
            new = self._consider(root)
            if 0 < new.cost < DEAREST:
                self._current = new

    def _evaluated(self, root: RuleNode) -> EvaluatedController:
        evaluated = EvaluatedController(self._space, root)
        return EvaluatedController(self._space, root) if evaluated.shortcut() else evaluated

    def _consider(self, root: RuleNode) -> EvaluatedController:
        new = self._evaluated(root)
        self.effort.spend(tuning.EVALUATION_WORK + tuning.EVALUATED_NODE_WORK * len(new.nodes))
        if _is_better(new, self._current):
            self._current = new
        if _is_better(new, self.best):
            self.best = new
        return new


def _is_better(new: EvaluatedController, old: EvaluatedController) -> bool:
    growth = max(
        log((len(new.nodes) + tuning.FREE_NODES) / (len(old.nodes) + tuning.FREE_NODES)), 0
    )
    return new.cost * (1 + tuning.SIZE_AVERSION * growth) < old.cost * (1 - tuning.GAIN)


def _is_priced(ground: GroundTask, on_average: bool) -> bool:
    """Whether the task has costs other than 1, or uneven odds where those count."""
    return not ground.is_unpriced and any(
        outcome.cost != 1
        or outcome.extra_cost is not None
        or (on_average and outcome.varying_chance is not None)
        or (on_average and not isclose(outcome.chance * len(action.outcomes), 1))
        for action in ground.actions
        for outcome in action.outcomes
    )
