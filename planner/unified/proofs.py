"""What the search's answer proves of the library's own problem."""

import warnings
from typing import Any

from unified_planning.engines import PlanGenerationResultStatus as Verdict
from unified_planning.engines import SequentialPlanValidator

from planner.portfolio.result import Result
from planner.support.limits import Limits
from planner.unified.cheaper import cheapest
from planner.unified.steps import PlanStep, steps_of
from planner.unified.translation import Translation

_EXACT_SUMS = 2**53  # floats add whole numbers exactly below this


def left_out(translation: Translation) -> str | None:
    """Why the problem may have plans that the task lacks, if it may."""
    if (costs := translation.costs) is not None:
        for key in [key for key, cost in costs.exact.items() if cost is None]:
            return f"{costs.spelt(key)} has no value, and no plan takes a step without a cost"
    if translation.formulas.has_rounded:
        return "floats were read as the decimals that they print as; write them as fractions"
    for atom in translation.start.unsure:
        return (
            f"{translation.symbols.spelt(*atom)} counts as hidden, as its value only repeats its "
            "default; if it is known, say so with add_or_initial_constraint"
        )
    return None


def validation(problem: Any, plan: Any) -> Any:
    """The library's own report on a sequential plan."""
    copy, validator = problem.clone(), SequentialPlanValidator()  # it writes into a problem
    copy.clear_quality_metrics()
    validator.error_on_failed_checks = False  # it can do more than it claims
    with warnings.catch_warnings(action="ignore"):
        return validator.validate(copy, plan)


def _doubt(ground: Any, cost: float) -> str | None:
    """Why the search's sums of these costs may not settle which plan is the cheapest."""
    outcomes = [outcome for action in ground.actions for outcome in action.outcomes]
    changes = outcomes + [effect for outcome in outcomes for effect in outcome.conditional]
    if ground.narrowed or any(change.extra_cost for change in changes):
        return "a step that the search never met may have a negative cost"
    if cost >= _EXACT_SUMS or any(change.cost % 1 for change in changes):
        return "its costs have too many digits to be compared exactly"
    return None


def judged(
    result: Result[Any, Any], translation: Translation, metrics: list[Any], limits: Limits
) -> tuple[list[PlanStep], Any, str]:
    """The steps of the plan, whether they are proved to be the cheapest, and what the log says."""
    assert result.plan is not None
    steps, costs = steps_of(result.plan, translation), translation.costs
    caveat = left_out(translation)
    if not (
        metrics and result.optimal and (result.objective == "cost" or not translation.is_priced)
    ):
        return steps, Verdict.SOLVED_SATISFICING, f"Solved, but {caveat}." if caveat else "Solved."
    if len(metrics) > 1:
        caveat = "the problem has several metrics, and only the first was used"
    if costs is None and translation.is_priced and not caveat:
        caveat = _doubt(translation.task.ground, result.plan.worst_cost)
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
