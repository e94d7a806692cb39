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
from planner.portfolio.result import Status
from planner.solving import solve_within
from planner.support.errors import LimitReached, ModelError, limit_of
from planner.support.limits import Limits
from planner.unified.metric import NotAdditive
from planner.unified.proofs import judged, left_out, validation
from planner.unified.steps import contingent_plan, sequential_plan
from planner.unified.symbols import Unsupported
from planner.unified.translation import Translation

_FEATURES = """
    ACTION_BASED CONTINGENT FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
    BOUNDED_TYPES UNDEFINED_INITIAL_NUMERIC STATE_INVARIANTS FINAL_VALUE FLUENTS_IN_ACTIONS_COST
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS OBJECT_FLUENTS
    INCREASE_EFFECTS DECREASE_EFFECTS
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    STATIC_FLUENTS_IN_OBJECT_ASSIGNMENTS FLUENTS_IN_OBJECT_ASSIGNMENTS
    BOOL_FLUENT_PARAMETERS BOUNDED_INT_FLUENT_PARAMETERS
    BOOL_ACTION_PARAMETERS BOUNDED_INT_ACTION_PARAMETERS TRAJECTORY_CONSTRAINTS
"""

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
        metrics, is_contingent = problem.quality_metrics, kind.has_contingent()
        try:
            return self._validated(problem, metrics, is_contingent, limits)
        except (NotAdditive, PddlError, ModelError) as error:
            if not metrics:
                raise
            cause = str(error) if isinstance(error, NotAdditive) else "a step can improve it"
        verdict, plan, message = self._validated(problem, [], is_contingent, limits)
        return verdict, plan, f"Solved, but the metric was not used: {cause}." if plan else message

    def _validated(
        self, problem: Any, metrics: list[Any], is_contingent: bool, limits: Limits
    ) -> Answer:
        """The answer. Where the task is not just what the library means, that judges the plan."""
        for margin in (False, True):
            translation = Translation(problem, metrics[0] if metrics else None, limits, margin)
            verdict, steps, message = self._searched(translation, metrics, limits)
            if steps is None:
                return verdict, None, message
            symbols, environment = translation.symbols, problem.environment
            if is_contingent:
                inverted = translation.start.inverted
                return verdict, contingent_plan(steps, symbols, inverted, environment), message
            plan = sequential_plan(steps, symbols, environment)
            if not translation.may_be_lenient():
                return verdict, plan, message
            report = validation(problem, plan)
            if report.status is engines.ValidationResultStatus.VALID:
                return verdict, plan, message
            if not translation.formulas.has_rounded:
                break
        cause = " ".join([entry.message for entry in report.log_messages or ()])
        return Verdict.UNSOLVABLE_INCOMPLETELY, None, f"The plan that was found is invalid: {cause}"

    def _searched(self, translation: Translation, metrics: list[Any], limits: Limits) -> Answer:
        """As `_answer`, with steps in place of the plan."""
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
            if gap := left_out(translation):
                return Verdict.UNSOLVABLE_INCOMPLETELY, None, f"No plan was found, but {gap}."
            return Verdict.UNSOLVABLE_PROVEN, None, "No plan exists."
        steps, verdict, message = judged(result, translation, metrics, limits)
        return verdict, steps, message


def _unsupported(kind: ProblemKind) -> set[str]:
    hidden = ["UNDEFINED_INITIAL_SYMBOLIC"] if kind.has_contingent() else []  # it needs no value
    return set(kind.features).difference(_FEATURES.split(), hidden)


def _refused(cause: str) -> Answer:
    return Verdict.UNSUPPORTED_PROBLEM, None, cause


def _stopped(limit: str | None) -> Any:
    if limit == "numbers":
        return Verdict.UNSOLVABLE_INCOMPLETELY
    return Verdict.MEMOUT if limit == "memory" else Verdict.TIMEOUT
