"""Which of a problem's rules leave it without a plan, found by solving it under others."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from math import inf
from typing import Any

from planner.checking.verification import execution_of, verify_within
from planner.checking.walk import Walk
from planner.diagnosis.explanation import RETRIES_HELP, explain
from planner.dynamics import Dynamics
from planner.model.criteria import STRONG, STRONG_CYCLIC, WORST_COST, Criterion, criterion_of
from planner.plans.policies.memory import Remembering
from planner.portfolio import selection
from planner.portfolio.query import Query
from planner.portfolio.result import Status
from planner.requirements.constrained import Constrained, Rules, exact_cost
from planner.requirements.formulas import Requirement
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of
from planner.support.numbers import amount_text
from planner.support.wording import counted, printable
from planner.transforms.products import product_of

SHARE = 0.5  # of the time that is left, for one question
DOUBLINGS = 6  # of a budget, in search of one that a strong-cyclic plan keeps
HAIR = Fraction(1, 10**9)  # budgets that differ by less are taken as one


def explain_rules(problem: Any, criterion: Criterion, limits: Limits) -> str:
    """Why the problem has no plan, as far as the limits allow."""
    lines = [f"No {criterion.guarantee} plan exists."]
    kind = _Clashes if isinstance(problem, Constrained) else _HiddenClashes
    clashes = kind(problem, criterion_of(criterion.guarantee), limits)
    try:
        lines += clashes.lines()  # a limit keeps those that came before it
    except LimitReached as reached:
        lines.append(f"The explanation stops here: {reached}.")
    return "\n".join(map(printable, lines))


class _Clashes:
    def __init__(self, problem: Constrained, criterion: Criterion, limits: Limits) -> None:
        self._original, self._rules = problem.original, problem.rules
        self._criterion, self._limits = criterion, limits
        self._is_sure = criterion.dead_end == inf

    def _plan(self, criterion: Criterion | None = None, **changes: Any) -> Remembering | None:
        """A plan under the changed rules, or None if it is proved that there is none."""
        problem = Constrained(self._original, self._rules._replace(**changes))
        limits = share_of(self._limits, self._limits.max_states, SHARE)
        product, memory = product_of(problem, self._is_sure, limits)
        result = selection.run(Query(Dynamics(product), criterion or self._criterion, limits))
        if result.status is Status.LIMIT or (result.plan is None and limits._reached):
            raise LimitReached(result.limit or "time")
        return None if result.plan is None else Remembering(problem, result.plan.policy, memory)

    def _holds(self, **changes: Any) -> bool:
        return self._plan(**changes) is not None

    def lines(self) -> Iterator[str]:
        """What each kind of rule could give way by, while the others stay."""
        requirements, faults, budget = self._rules
        found = [*self._faults(faults)] if faults and self._is_sure else []
        yield from found
        if budget is not None:
            yield from (more := [*self._budget(budget)])
            found += more
        if requirements and self._holds(requirements=()):
            yield from self._requirements(_parts(requirements))
        elif not found:
            yield from self._together()
            return
        may_retry = not self._criterion.retries and self._original.strong_only is None
        if may_retry and self._plan(STRONG_CYCLIC) is not None:
            yield RETRIES_HELP

    def _together(self) -> Iterator[str]:
        """Where no one kind of rule is to blame."""
        _, faults, budget = self._rules
        bare: dict[str, Any] = {"requirements": (), "budget": None}
        if budget is not None and self._holds(**bare):
            yield "Without the requirements and the budget there is a plan, but both must give way."
            self._rules = self._rules._replace(budget=None)
            yield from self._requirements(_parts(self._rules.requirements))
        elif faults and self._is_sure and self._holds(**bare, faults=0):
            yield "There is a plan only with fewer faults, and without the other rules."
        elif faults is not None and self._holds(**Rules()._asdict()):
            yield f"The task has a plan, but it relies on more than {counted(faults, 'fault')}."
        else:
            yield "The task has none even without its requirements and limits."
            query = Query(Dynamics(self._original), self._criterion, self._limits)
            yield from explain(query).split("\n")[1:]

    def _faults(self, too_many: int) -> Iterator[str]:
        if not self._holds(faults=0):
            return
        most = 0
        while most + 1 < too_many:
            middle = min((most + too_many) // 2, 2 * most + 1)
            most, too_many = (middle, too_many) if self._holds(faults=middle) else (most, middle)
        yield f"The most faults that can be survived is {most}: no plan survives {too_many}."

    def _budget(self, too_little: Any) -> Iterator[str]:
        if not self._holds(budget=None):
            return
        cheapest = self._plan(WORST_COST, budget=None) if self._is_sure else None
        if cheapest is not None:
            least = exact_cost(float(f"{cheapest.bounds.cost:.13g}"))  # without the sum's rounding
        else:
            least, tries = None, DOUBLINGS if self._is_sure else 200
            while least is None and (tries := tries - 1) >= 0:
                plan = self._plan(budget=(budget := 2 * too_little + 1))
                least, too_little = (
                    (self._spent(plan), too_little) if plan is not None else (None, budget)
                )
        if least is None:
            yield (
                f"No budget up to {amount_text(too_little)} will do. Without one there is a plan, "
                "but it may have to retry for longer than any budget allows."
            )
            return
        while (
            self._criterion.retries
            and least > too_little + HAIR
            and (plan := self._plan(budget=least - HAIR)) is not None
        ):
            least = self._spent(plan)
            middle = (too_little + least) / Fraction(2)
            plan = self._plan(budget=middle)
            least, too_little = (
                (self._spent(plan), too_little) if plan is not None else (least, middle)
            )
        aim = "will do" if self._is_sure else "gives any chance"
        yield f"The least budget that {aim} is {amount_text(least)}."

    def _spent(self, plan: Remembering) -> Any:
        """The budget that the plan needs, to be sure or else to have a chance."""
        walk = Walk(execution_of(plan.problem, plan), self._criterion)
        walk.explore(self._limits, inf)
        ends = [state.spent for state, _ in walk.pairs if plan.problem.is_goal(state)]
        return max(ends) if self._is_sure else min(ends)

    def _requirements(self, parts: list[Requirement]) -> Iterator[str]:
        clash, is_fewest = parts, False
        try:
            for part in parts:  # first one with no part to spare, which takes few questions
                rest = [each for each in clash if each is not part]
                clash = rest if rest and not self._holds(requirements=tuple(rest)) else clash
            smaller = (x for size in range(1, len(clash)) for x in combinations(parts, size))
            clash = list(next((x for x in smaller if not self._holds(requirements=x)), clash))
            is_fewest = True
        except LimitReached:
            pass
        _, faults, budget = self._rules
        limits = [] if faults is None else [counted(faults, "fault")]
        limits += [] if budget is None else [f"a budget of {amount_text(budget)}"]
        under = f", with {' and '.join(limits)}" if limits else ""
        if len(clash) == 1:
            yield f"This requirement cannot be met, even alone{under}:"
        else:
            doubt = "no fewer do" if is_fewest else "perhaps fewer do too"
            yield f"These {len(clash)} requirements clash{under}, and {doubt}:"
        yield from [f"  {each}" for each in clash]


class _HiddenClashes(_Clashes):
    """The same questions, of an agent that sees only percepts."""

    def __init__(self, problem: Any, criterion: Criterion, limits: Limits) -> None:
        super().__init__(problem.ruled, criterion, limits)
        self._problem, self._original = problem, problem.given

    def _plan(self, criterion: Criterion | None = None, **changes: Any) -> Any:
        from planner.sensing.ruled import with_rules

        ruled = Constrained(self._problem.ruled.original, self._rules._replace(**changes))
        limits = share_of(self._limits, self._limits.max_states, SHARE)
        dynamics = Dynamics(with_rules(self._problem, ruled))
        result = selection.run(Query(dynamics, criterion or self._criterion, limits), None, False)
        if result.status is Status.LIMIT:
            raise LimitReached(result.limit or "time")
        return result.plan

    def _budget(self, too_little: Any) -> Iterator[str]:
        if not self._holds(budget=None):
            return
        if (plan := self._plan(STRONG, budget=None)) is None:
            yield "Without a budget there is a plan, but it may have to retry."
            return
        least: Any = inf
        while plan is not None:  # the checker finds the cost of the worst true run
            cost = verify_within(plan.problem, plan, share_of(self._limits)).worst_cost
            least = min(least - HAIR, exact_cost(float(f"{cost:.13g}")))
            plan = self._plan(budget=least - HAIR) if least - HAIR > too_little else None
        yield f"The least budget that will do is {amount_text(least)}."


def _parts(requirements: tuple[Requirement, ...]) -> list[Requirement]:
    """With each conjunction taken apart, if its parts have words of their own."""
    found = []
    for each in requirements:
        splits = each.operator == "and" and each.parts and all(x.text for x in each.parts)
        found += _parts(each.parts) if splits else [each]
    return found
