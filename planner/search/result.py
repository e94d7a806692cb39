"""What a search returns."""

from enum import StrEnum
from typing import Any, Generic

import attrs

from planner.limits import Stats
from planner.model.problem import Action, Guarantee, State
from planner.plans.plan import Plan


class Status(StrEnum):
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"  # proved
    LIMIT = "limit"  # not known


@attrs.frozen
class Result(Generic[State, Action]):
    """The verdict, with the plan if there is one."""

    status: Status
    guarantee: Guarantee
    plan: Plan[State, Action] | None = None
    stats: Stats = attrs.field(factory=Stats)
    optimal: bool = False
    objective: str | None = None  # what was minimised: "depth" or "cost"
    limit: str | None = None  # which limit stopped the search: "time", "states" or "memory"
    graph: Any = None
