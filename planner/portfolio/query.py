"""What `solve` was asked, and the heuristics and shortcuts that the problem allows.

A subclass of `Task` may override what its ground task says. This is the one place where the
solvers' side asks how far that can be trusted.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf, isclose
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import attrs

from planner.dynamics import Dynamics, Trust
from planner.model.contract import LARGEST_COST, checked_estimate
from planner.model.criteria import (
    EXPECTED_COST,
    WORST_COST,
    WORST_DEPTH,
    Criterion,
    criterion_of,
)
from planner.model.overrides import overrides, own_method
from planner.plan import Plan
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import unfold
from planner.search.solver import Heuristic, Progress, Request
from planner.support.errors import LimitReached
from planner.support.limits import Limits
from planner.support.process import interrupting
from planner.transforms.transformation import Transformation

if TYPE_CHECKING:
    from planner.factored.ground import Outcome
    from planner.factored.pruning import Pruning
    from planner.factored.task import Task
    from planner.replan.replanner import Replanner
    from planner.replan.techniques import Techniques

# A heuristic as a user gives it: a function of the state, a name, or None for the usual one.
Guide: TypeAlias = Callable[[Any], float] | str | None

TOLERANCE = 1e-6
MOST_UNFOLDED = 20_000  # states of a plan whose rules do not tell what it costs


class Query(NamedTuple):
    """A problem, what is wanted of a plan for it, and what the search may spend."""

    dynamics: Dynamics
    criterion: Criterion
    limits: Limits
    guide: Guide = None
    tolerance: float = TOLERANCE
    total: Any = None  # under rewards, the `Total`
    everywhere: bool = False

    def request(self, heuristic: Heuristic | None = None) -> Request:
        return Request(self.dynamics, self.criterion, self.limits, heuristic)

    def aimed(self) -> "Query":
        """The query with an objective: if it has none, that by which its plans are compared."""
        if self.criterion.objective:
            return self
        return self._replace(criterion=EXPECTED_COST if self.criterion.retries else WORST_COST)

    def for_any_plan(self) -> "Query":
        """The query with its guarantee alone."""
        return self._replace(criterion=criterion_of(self.criterion.guarantee))

    def is_for_the_prize(self) -> bool:
        """Whether the greatest reward is that of the likeliest plan, as only the goal pays."""
        task = self.dynamics.task
        if task is None or self.everywhere or self.total != (1, None):
            return False
        rewards = task.ground.rewards
        if rewards is None or rewards.weight or rewards.prize <= 0 or task.is_goal(task.initial):
            return False
        return not has_own(self.dynamics, "reward")

    def is_priced(self) -> bool:
        """Whether the problem states costs, or odds where those count. Then someone cares."""
        dynamics, on_average = self.dynamics, self.criterion.retries
        if dynamics.beliefs is not None:
            return self._replace(dynamics=Dynamics(dynamics.beliefs.world)).is_priced()
        if dynamics.task is None:
            has_odds = on_average and not dynamics.assumes_odds
            return has_odds or dynamics.cost is not None or dynamics.successors is not None
        if dynamics.trust < Trust.ODDS:
            return True
        has_odds, ground = not dynamics.assumes_odds, dynamics.task.ground
        for action in () if ground.is_unpriced else ground.actions:
            count = len(action.outcomes)
            for outcome in action.outcomes:
                if outcome.cost != 1 or _has_varying_cost(outcome):
                    return True
                if (
                    on_average
                    and count > 1
                    and (has_odds or not isclose(outcome.chance * count, 1))
                ):
                    return True
        return False

    def guidance(self, usual: str = "ff") -> Heuristic | None:
        """The heuristic that was given, or the problem's own, or for a task the `usual` one."""
        if (function := self._users_function()) is not None:
            return Heuristic(function)
        problem, world = self.dynamics.problem, self.dynamics.factored()
        if self.guide == "blind" or world is None:
            return None
        if self.guide is None and usual == "lmcut" and world.trust < Trust.COSTS:
            return None
        heuristic = _named(world, str(self.guide or usual), self.limits)
        if world is self.dynamics:
            return self._with_a_proof(heuristic)
        return heuristic._replace(estimate=problem.estimator(heuristic.estimate))  # type: ignore[attr-defined]

    def guidance_by_odds(self) -> Heuristic | None:
        """The same where it may only guide: a state with no sure plan may still have a chance."""
        if (function := self._users_function()) is None:
            heuristic = self.guidance()  # a dead end of a relaxation has no chance either
            return heuristic and heuristic._replace(admissible=False)
        return Heuristic(
            lambda state: min(checked_estimate(function(state), state), LARGEST_COST),
            False,
            self._cost_of_one_call("ff"),
        )

    def _users_function(self) -> Callable[[Any], float] | None:
        if self.guide is not None:
            return self.guide if callable(self.guide) else None
        if (world := self.dynamics.factored()) is not None and not has_own_heuristic(world):
            return None
        own: Callable[[Any], float] | None = own_method(self.dynamics.problem, "heuristic")
        return own

    def bound_on_the_mean(self) -> Heuristic | None:
        """A lower bound on the expected cost. One on the worst case would be above it."""
        if self.guide == "blind":
            return None
        work = self._cost_of_one_call("lmcut")
        if own := own_method(self.dynamics.problem, "expected_heuristic"):
            return Heuristic(own, cost_of_one_call=work)
        if self.dynamics.trust < Trust.COSTS:
            return None
        name = "hmax" if self.guide == "hmax" else "lmcut"
        heuristic = _named(self.dynamics, name, self.limits, self.dynamics.trust >= Trust.ODDS)
        return self._with_a_proof(heuristic._replace(cost_of_one_call=work))

    def _with_a_proof(self, named: Heuristic) -> Heuristic:
        """With numbers the states may have no end, so the heuristic also tries intervals."""
        from planner.factored.relaxation.heuristics import with_a_proof

        ground, start = task_of(self.dynamics).ground, self.dynamics.initial
        if not ground.numbers or self.dynamics.trust < Trust.MOVES or type(start) is not bytes:
            return named
        return named._replace(estimate=with_a_proof(named.estimate, ground, start, self.limits))

    def replanner(
        self, techniques: "Techniques | None" = None, seed: int = 0, by_odds: bool = False
    ) -> "Replanner | None":
        """The replanner, if it can follow the task. It improves plans only if it can price them."""
        trust = self.dynamics.trust
        if trust < Trust.MOVES:
            return None
        from planner.replan.replanner import Replanner
        from planner.replan.space import SearchSpace
        from planner.replan.techniques import Techniques

        techniques = techniques or Techniques()
        if trust < (Trust.ODDS if by_odds else Trust.COSTS):
            techniques = attrs.evolve(techniques, improvement=False)
        task = task_of(self.dynamics)
        return Replanner(SearchSpace(task, self.criterion, self.limits, techniques, seed))

    def reduction(self) -> Transformation:
        """The smallest problem that is known to have the same mean values."""
        task = self.dynamics.task
        if task is None or not self._has_fixed_odds(task.ground.actions):
            return Transformation(self.dynamics)
        from planner.transforms.reductions import WithoutSpentFacts

        with interrupting(self.limits):
            return WithoutSpentFacts(self.dynamics, task, self.limits)

    def pruning(self) -> "Pruning | None":
        """What leaves out actions that the greatest chance does not need, if any are known."""
        task = self.dynamics.task
        if task is None or not self._has_fixed_odds(task.ground.actions):
            return None
        from planner.factored.pruning import Pruning

        return Pruning(task.ground, self.dynamics.initial, self.limits) or None

    def valued(self, plan: Plan[Any, Any]) -> Progress:
        """A sure plan with a bound on its value, or inf. Rules may come in a new order."""
        if self.criterion.retries:
            plan, value = self._with_mean_cost(plan)
            plan = recast(plan, self.criterion) if self.criterion.objective else plan
        else:
            value = plan.depth if self.criterion is WORST_DEPTH else plan.worst_cost
        return Progress(lambda: plan, value)

    def _with_mean_cost(self, plan: Plan[Any, Any]) -> tuple[Plan[Any, Any], float]:
        from planner.search.mdp.policy_evaluation import cheapest_first, mean_cost_of_steps

        rules, first = plan.rules, plan.policy.first_rule
        if not rules:
            return plan, mean_cost_of_steps(plan.steps, self.dynamics, self.limits)
        actions = [rule.action for rule in rules]
        varies = any(_has_varying_cost(x) for action in actions for x in action.outcomes)
        if first is not None and not varies and self._has_fixed_odds(actions):
            rules, cost = cheapest_first(rules, first, self.limits)
            if cost < inf:
                return Plan.from_rules(task_of(self.dynamics), plan.guarantee, rules), cost
        steps = None
        with suppress(LimitReached):
            steps = unfold(self.dynamics.problem, plan.policy.action, most=MOST_UNFOLDED)
        return plan, inf if steps is None else mean_cost_of_steps(steps, self.dynamics, self.limits)

    def _has_fixed_odds(self, actions: Iterable[Any]) -> bool:
        """Whether the chances of these ground actions' outcomes are the true ones."""
        return self.dynamics.trust >= Trust.ODDS and all(each.has_fixed_odds for each in actions)

    def _cost_of_one_call(self, name: str) -> float:
        """For a task, a user's function is taken to be as dear as the heuristic of this name."""
        if self.dynamics.task is None:
            return 0.0
        from planner.factored.relaxation.heuristics import cost_of_one_call

        return cost_of_one_call(self.dynamics.task.ground, name)


def recast(plan: Plan[Any, Any], criterion: Criterion) -> Plan[Any, Any]:
    """The same choices, as a plan of this criterion."""
    task, guarantee, objective = plan.policy.task, criterion.guarantee, criterion.objective
    if task is None or plan.rules is None:
        return Plan(guarantee, StepTable(plan.problem, plan.steps).aiming(guarantee, objective))
    return Plan.from_rules(task, guarantee, plan.rules, objective=objective)


def _has_varying_cost(outcome: "Outcome") -> bool:
    effects = outcome.conditional
    return outcome.extra_cost is not None or any(x.cost or x.extra_cost for x in effects)


def task_of(dynamics: Dynamics) -> "Task":
    assert dynamics.task is not None
    return dynamics.task


def has_own_heuristic(dynamics: Dynamics) -> bool:
    return has_own(dynamics, "heuristic")


def has_own(dynamics: Dynamics, method: str) -> bool:
    """Whether this is a task whose class has replaced the usual method of this name."""
    if dynamics.task is None:
        return False
    from planner.factored.task import Task

    return overrides(dynamics.task, Task, method)


def _named(dynamics: Dynamics, name: str, limits: Limits, on_average: bool = False) -> Heuristic:
    from planner.factored.relaxation import heuristics

    ground = task_of(dynamics).ground
    # A subclass may have a way on where the ground task has none.
    finite = dynamics.trust < Trust.MOVES
    with interrupting(limits):
        estimate = heuristics.make_heuristic(ground, name, limits, on_average, finite)
    admissible = name in heuristics.ADMISSIBLE and dynamics.trust >= Trust.COSTS
    return Heuristic(estimate, admissible, heuristics.cost_of_one_call(ground, name))
