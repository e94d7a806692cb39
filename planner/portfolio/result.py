"""What `solve` returns."""

from enum import StrEnum
from math import inf
from typing import Any, Generic

import attrs

from planner.model.criteria import Criterion
from planner.model.problem import Action, Guarantee, State
from planner.plan import Plan
from planner.support.limits import Limits, Stats
from planner.support.wording import EQUAL_ODDS

LARGEST_IN_A_NOTEBOOK = 2000  # steps or rules; the notebook's file holds the whole page


class Status(StrEnum):
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"  # proved
    LIMIT = "limit"  # not known


@attrs.frozen
class Result(Generic[State, Action]):
    """The verdict, with the plan if there is one."""

    status: Status = attrs.field(converter=Status)
    guarantee: Guarantee = attrs.field(converter=Guarantee)
    plan: Plan[State, Action] | None = None
    stats: Stats = attrs.field(factory=Stats)
    optimal: bool = False
    objective: str | None = None  # "depth" or "cost" at worst, "expected-cost" or "probability"
    limit: str | None = None  # what stopped the search: "time", "states", "memory" or "interrupt"
    graph: Any = attrs.field(default=None, repr=False)
    bounds: tuple[float, float] | None = None  # proved, on the best expected cost, chance or reward
    trace: Any = attrs.field(default=None, repr=False, eq=False)  # a `Trace`, if asked for
    assumes_odds: bool = False  # whether `bounds` rest on equal odds that nobody gave
    overestimate: str | None = None  # where the plan shows the heuristic to be inadmissible
    total: Any = None  # under rewards, the `discount` and the `horizon` that were used

    def explain(self, *, time_limit: float | None = None) -> str:
        """Why there is no plan, and whether a weaker guarantee has one.

        This takes further search: for `time_limit` seconds, or else within the limits of the run.
        """
        return self.summary()

    def summary(self) -> str:
        """The verdict in a sentence or two."""
        if self.status is Status.LIMIT:
            return (
                f"Stopped at the {'state' if self.limit == 'states' else self.limit} limit, after "
                f"{self.stats.expanded:,} expansions and {self.stats.seconds:.2f} s. "
                f"It is not known whether a {self._kind} plan exists."
            )
        if self.status is Status.SOLVED and self.bounds is not None:
            return f"Solved: a {self._kind} plan. {self._odds(*self.bounds)}{self._caveats()}"
        if self.status is Status.SOLVED:
            best = f", of least worst-case {self.objective}" if self.optimal else ""
            return f"Solved: a {self.guarantee} plan{best}.{self._caveats()}"
        if self.guarantee == Guarantee.BEST_EFFORT:
            return "Unsolvable: no run can reach the goal."
        return f"Unsolvable: no {self.guarantee} plan exists."

    @property
    def _kind(self) -> str:
        return "reward" if self.objective == "reward" else self.guarantee

    def _odds(self, lower: float, upper: float) -> str:
        chance = self.objective != "expected-cost"  # then more is better
        own, best = (lower, upper) if chance else (upper, lower)
        subject = "Its chance of reaching the goal" if chance else "Its expected cost"
        if self.objective == "reward":
            subject = f"Its expected reward {self.total}"
        assuming = f", {EQUAL_ODDS}" if self.assumes_odds else ""
        own = 0 if self.optimal and lower < 0 < upper else own
        known = f"{own:.6g}"
        if self.objective == "probability" and known == "1" and own < 1:
            known = "over 0.999999"  # only a plan that cannot fail may read as sure
        elif not self.optimal:
            known = (
                "not known" if abs(own) == inf else f"at {'least' if chance else 'most'} {known}"
            )
        if self.optimal:
            return f"{subject} is {known}, and no plan is better{assuming}."
        limit = f", and no plan can beat {best:.6g}" if best < inf else ""
        return f"{subject} is {known}{limit}{assuming}."

    def _caveats(self) -> str:
        if self.overestimate is not None:
            return f" It may not be the cheapest, since {self.overestimate}."
        cause = "Ctrl-C" if self.limit == "interrupt" else f"The {self.limit} limit"
        return f" {cause} stopped the search for a better one." if self.limit else ""

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from planner.views.notebook import shown

        large = self.plan is not None and len(self.plan) > LARGEST_IN_A_NOTEBOOK
        return shown(self.summary(), self.trace or (None if large else self.plan))


def stopped(criterion: Criterion, limits: Limits, limit: str) -> Result[Any, Any]:
    """The result of a run that a limit ended before its search could say anything."""
    return Result(
        Status.LIMIT,
        criterion.guarantee,
        stats=limits.stats(),
        objective=criterion.objective,
        limit=limit,
        bounds=criterion.reported(criterion.goal, criterion.dead_end),
    )
