"""`require`, `limit_faults` and `limit_cost`: each takes any problem, and gives one with a rule."""

import math
from collections.abc import Callable
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, cast

from planner.factored import is_task
from planner.model.contract import require_problem
from planner.model.hidden import HiddenProblem
from planner.model.problem import Problem
from planner.requirements.constrained import Constrained, Literals, Origin, Rules, exact_cost
from planner.requirements.formulas import Requirement, as_requirement
from planner.support.errors import UsageError
from planner.support.numbers import as_float, plain_number
from planner.support.wording import brief

P = ParamSpec("P")


def _with_hidden_facts(function: Callable[P, Constrained]) -> Callable[P, Constrained | Any]:
    """Where facts are hidden, the rule is put on the true states, and the beliefs are of those."""

    @wraps(function)
    def ruling(problem: Any, *arguments: Any, **named: Any) -> Any:
        call: Any = function
        if not isinstance(problem, HiddenProblem):
            return call(problem, *arguments, **named)
        from planner.sensing.ruled import true_problem, with_rules

        return with_rules(problem, call(true_problem(problem), *arguments, **named))

    return cast(Callable[P, Any], ruling)


@_with_hidden_facts
def require(problem: Problem[Any, Any], *requirements: Any) -> Constrained:
    """The problem whose runs must also meet these requirements, their first state included.

    A run ends at the first state where the goal and all the requirements are met.
    """
    original, rules = _parts(problem)
    given = [as_requirement(each) for each in requirements]
    tests = [each.test for requirement in given for each in requirement.tests()]
    written, all_given = [x for x in tests if not callable(x)], [*rules.requirements, *given]
    if is_task(original) and original.ground.source and (written or original.ground.signature):
        original, all_given = original.requiring(all_given)
    elif written:
        raise UsageError(
            f"{brief(written[0])} is for a Model or for PDDL; for this problem, give a "
            "function of a state, as in always(lambda state: state.fuel > 0)"
        )
    if is_task(original):
        all_given = [each.with_tests(_Shown(original).bound) for each in all_given]
    return Constrained(
        original,
        rules._replace(requirements=tuple(all_given)),
        _origin(problem, require, *requirements),
    )


@_with_hidden_facts
def limit_faults(problem: Problem[Any, Any], faults: int) -> Constrained:
    """The problem in which at most so many faults happen. After those, actions do not fail."""
    if isinstance(faults, bool) or not isinstance(faults, Integral) or not 0 <= faults <= 10**9:
        raise UsageError(f"faults must be a whole number from 0 to a billion, not {brief(faults)}")
    original, rules = _parts(problem)
    most = int(faults) if rules.faults is None else min(int(faults), rules.faults)
    return Constrained(
        original, rules._replace(faults=most), _origin(problem, limit_faults, faults)
    )


@_with_hidden_facts
def limit_cost(problem: Problem[Any, Any], budget: float) -> Constrained:
    """The problem in which a run has failed once it has cost more than the budget."""
    if isinstance(budget, bool) or not 0 <= as_float(budget) < math.inf:
        raise UsageError(f"the budget must be a finite number from 0, not {brief(budget)}")
    original, rules = _parts(problem)
    most = exact_cost(plain_number(budget))
    most = most if rules.budget is None else min(most, rules.budget)
    return Constrained(original, rules._replace(budget=most), _origin(problem, limit_cost, budget))


def _origin(problem: Any, function: Any, *arguments: Any) -> Origin:
    given, calls = problem.origin if isinstance(problem, Constrained) else Origin(problem)
    return Origin(given, None if calls is None else (*calls, (function, arguments)))


def _parts(problem: Problem[Any, Any]) -> tuple[Any, Rules]:
    require_problem(problem)
    if isinstance(problem, Constrained):
        return problem.original, problem.rules
    return problem, Rules()


class _Shown:
    """A user's function of a task's state, which is given the state as the user would write it."""

    def __init__(self, task: Any, test: Any = None) -> None:
        self.task, self.test = task, test

    def __call__(self, state: bytes) -> Any:
        return self.test(self.task.observed(state))

    def bound(self, each: Requirement) -> Requirement:
        if type(each.test) is Literals:
            return each
        test = each.test.test if type(each.test) is _Shown else each.test
        return Requirement("now", text=each.text, test=_Shown(self.task, test))
