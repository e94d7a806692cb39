"""Strong-cyclic plans over beliefs, for a strategy that can only find strong ones."""

import warnings
from typing import Any

import attrs

from planner.model.criteria import STRONG
from planner.plans.plan import Plan
from planner.search.request import Request, Searcher, Strategy, ask
from planner.search.result import Result, Status
from planner.sensing.strategy import BeliefReplan


class StrongFirst(Searcher):
    """The strategy's strong plan, which is strong-cyclic too; failing that, `replan`'s answer.

    A search over beliefs cannot judge a loop. Retrying need not bring the hoped-for percept, since
    the true state may be one that can never give it.
    """

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy

    def _answer(self, request: Request) -> Result[Any, Any]:
        guarantee = request.criterion.guarantee
        strong = ask(self._strategy, request._replace(criterion=STRONG))
        if not isinstance(strong, Result):
            return strong
        if strong.status is Status.UNSOLVABLE:
            cyclic = ask(BeliefReplan(), request)
            if cyclic.plan is not None:
                message = 'no strong plan exists, so "replan" has found this one, with retries'
                warnings.warn(message, stacklevel=5)
            return attrs.evolve(cyclic, graph=strong.graph)
        plan = strong.plan and Plan(guarantee, strong.plan.policy)
        return attrs.evolve(strong, guarantee=guarantee, plan=plan)
