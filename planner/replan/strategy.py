"""The `replan` strategy."""

from typing import Any

from planner.replan.run import Run
from planner.replan.space import Space
from planner.replan.techniques import Techniques
from planner.search.request import Request, Searcher
from planner.search.result import Result, Status
from planner.support.errors import LimitReached, UsageError, limit_of
from planner.support.limits import reserving
from planner.support.process import interrupting

RESERVE = 0.2  # of the time that the first plan leaves, for writing the last one down


class Replan(Searcher):
    """Sound and complete for both guarantees. Its plans are cheap, but not proved the cheapest.

    A `seed` other than 0 breaks the ties of the heuristic another way.
    """

    def __init__(self, techniques: Techniques | None = None, seed: int = 0) -> None:
        self.techniques, self.seed = techniques or Techniques(), seed

    def _answer(self, request: Request) -> Result[Any, Any]:
        task, criterion, limits = request.task, request.criterion, request.limits
        if task is None:
            raise UsageError("replan needs a factored task, such as load_pddl gives")
        limits.check()
        with interrupting(limits):
            run = Run(Space(task, criterion, limits, self.techniques, self.seed))
            solved = run.solve()
        if not solved:
            return Result(Status.UNSOLVABLE, criterion.guarantee, stats=limits.stats())
        limit = None
        try:
            if self.techniques.improvement:
                with reserving(limits, RESERVE):
                    run.improve()
        except (LimitReached, MemoryError) as error:
            limit = limit_of(error)
        return Result(Status.SOLVED, criterion.guarantee, run.plan(), limits.stats(), limit=limit)
