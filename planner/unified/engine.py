"""The engine: what it claims, and the verdict that it gives."""

import warnings
from collections.abc import Callable
from time import monotonic
from typing import IO, Any

from unified_planning import engines
from unified_planning.engines import LogLevel, LogMessage, OptimalityGuarantee, PlanGenerationResult
from unified_planning.engines import PlanGenerationResultStatus as Verdict
from unified_planning.engines.mixins import OneshotPlannerMixin
from unified_planning.model import ProblemKind

from planner.pddl.errors import PddlError
from planner.portfolio.result import Result, Status
from planner.solving import solve_within
from planner.support.errors import LimitReached, limit_of
from planner.support.limits import Limits
from planner.unified.cheaper import cheapest
from planner.unified.steps import PlanStep, contingent_plan, sequential_plan, steps_of
from planner.unified.symbols import Unsupported
from planner.unified.translation import Translation

# The last two are for tables of costs: any other numeric fluent brings a feature that is not here.
_FEATURES = """
    ACTION_BASED CONTINGENT FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
    BOUNDED_TYPES UNDEFINED_INITIAL_NUMERIC
"""
_EXACT_SUMS = 2**53  # floats add whole numbers exactly below this

Answer = tuple[Any, Any, str]  # the verdict, the plan or None, and what the log says


class Engine(engines.Engine, OneshotPlannerMixin):
    """The planner, with the `params` of `solve`. For optimal plans, its strategy is "astar"."""

    def __init__(
        self,
        strategy: str | None = None,
        heuristic: str | None = None,
        memory_limit: float | None = None,
    ) -> None:
        engines.Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        self._strategy, self._heuristic, self._memory_limit = strategy, heuristic, memory_limit
        self._called: float | None = None

    @property
    def name(self) -> str:
        return "andor"

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return not _unsupported(problem_kind)

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return True

    def solve(self, *arguments: Any, **options: Any) -> PlanGenerationResult:
        """As the library's `solve`, whose checks of the problem count towards the timeout too."""
        self._called = monotonic()
        try:
            return super().solve(*arguments, **options)
        finally:
            self._called = None

    def _solve(
        self,
        problem: Any,
        heuristic: Callable[[Any], float | None] | None = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("andor takes only its own heuristics, by name in `params`", stacklevel=4)
        limits = Limits(time_limit=timeout, memory_limit=self._memory_limit)
        limits.deadline -= limits.started - (self._called or limits.started)
        try:
            verdict, plan, message = self._answer(problem, limits)
        except (Unsupported, PddlError) as error:
            verdict, plan, message = _refused(getattr(error, "cause", str(error)))
        except RecursionError:
            verdict, plan, message = _refused("an expression is nested too deeply")
        except (LimitReached, MemoryError) as error:
            limit = limit_of(error)
            verdict, plan, message = _stopped(limit), None, str(LimitReached(limit))
        if output_stream is not None:
            print(message, file=output_stream)
        level = LogLevel.ERROR if verdict is Verdict.UNSUPPORTED_PROBLEM else LogLevel.INFO
        return PlanGenerationResult(
            verdict, plan, self.name, log_messages=[LogMessage(level, message)]
        )

    def _answer(self, problem: Any, limits: Limits) -> Answer:
        limits.check()
        kind = problem.kind
        if unknown := _unsupported(kind):
            return _refused(f"not supported: {', '.join(sorted(unknown))}")
        translation = Translation(problem, limits)
        result = solve_within(
            translation.task,
            limits,
            strategy=self._strategy or ("astar" if self.optimality_metric_required else None),
            heuristic=self._heuristic,
            guarantee="strong",
        )
        if result.plan is None:
            if result.status is not Status.UNSOLVABLE:
                return _stopped(result.limit), None, result.summary()
            if gap := _gap(translation):
                return Verdict.UNSOLVABLE_INCOMPLETELY, None, f"No plan was found, but {gap}."
            return Verdict.UNSOLVABLE_PROVEN, None, "No plan exists."
        steps, verdict, message = _judged(result, translation, problem.quality_metrics, limits)
        symbols, environment = translation.symbols, problem.environment
        if kind.has_contingent():
            plan = contingent_plan(steps, symbols, translation.start.inverted, environment)
        else:
            plan = sequential_plan(steps, symbols, environment)
        return verdict, plan, message


def _unsupported(kind: ProblemKind) -> set[str]:
    hidden = ["UNDEFINED_INITIAL_SYMBOLIC"] if kind.has_contingent() else []  # it needs no value
    return set(kind.features).difference(_FEATURES.split(), hidden)


def _refused(cause: str) -> Answer:
    return Verdict.UNSUPPORTED_PROBLEM, None, cause


def _stopped(limit: str | None) -> Any:
    return Verdict.MEMOUT if limit == "memory" else Verdict.TIMEOUT


def _gap(translation: Translation) -> str | None:
    """Why the problem may have plans that the task lacks, if it may."""
    if (costs := translation.costs) is not None:
        for key in [key for key, cost in costs.exact.items() if cost is None]:
            return f"{costs.spelt(key)} has no value, and no plan takes a step without a cost"
    for atom in translation.start.unsure:
        return (
            f"{translation.symbols.spelt(*atom)} counts as hidden, as its value only repeats its "
            "default; if it is known, say so with add_or_initial_constraint"
        )
    return None


def _judged(
    result: Result[Any, Any], translation: Translation, metrics: list[Any], limits: Limits
) -> tuple[list[PlanStep], Any, str]:
    """The steps of the plan, whether they are proved to be the cheapest, and what the log says."""
    assert result.plan is not None
    steps, costs = steps_of(result.plan, translation), translation.costs
    caveat = _gap(translation)
    if not (metrics and result.optimal and (result.objective == "cost" or costs is None)):
        return steps, Verdict.SOLVED_SATISFICING, f"Solved, but {caveat}." if caveat else "Solved."
    if len(metrics) > 1:
        caveat = "the problem has several metrics, and only the first was used"
    if costs is not None and not caveat:
        if negative := [key for key, cost in costs.exact.items() if cost and cost < 0]:
            caveat = f"{costs.spelt(negative[0])} is negative, and was taken as 0"
        elif translation.task.ground.narrowed and costs.may_be_negative():
            caveat = "a step that was left out as needless may have a negative cost"
        elif result.plan.worst_cost >= _EXACT_SUMS:
            caveat = "its cost has too many digits to be compared exactly"
        elif not costs.are_whole():
            steps, proved = cheapest(translation, steps, *costs.in_full(), limits)
            caveat = None if proved else "a limit stopped the comparison of the last digits"
    if caveat:
        return steps, Verdict.SOLVED_SATISFICING, f"Solved, but not proved optimal: {caveat}."
    return steps, Verdict.SOLVED_OPTIMALLY, "Solved, and no plan is cheaper."
