"""A weak plan put together from several searches, each with an aim of its own."""

from collections.abc import Callable

from planner.replan.space import Move, Space
from planner.replan.weak.search import WeakSearch


class Route:
    def __init__(
        self, space: Space, start: bytes, new_search: Callable[[bytes, tuple[int, ...]], WeakSearch]
    ) -> None:
        self._space, self._new_search = space, new_search
        self._start = self.end = start
        self._moves: dict[bytes, Move] = {}
        self.arrived = False  # in a goal, or in a state that the controller covers

    def reach(self, condition: tuple[int, ...], budget: int) -> bool:
        """Go on until the condition holds or the route arrives, within `budget` states."""
        search = self._new_search(self.end, condition)
        search.enough = condition
        if not search.run(budget):
            return False
        # A later move from the same state replaces the earlier one, which cuts out the loop.
        self._moves.update({move[0]: move for move in search.plan()})
        assert search.end is not None
        self.end, self.arrived = search.end, search.arrived
        return True

    def moves(self) -> list[Move]:
        path, state = [], self._start
        while state != self.end:
            path.append(self._moves[state])
            state = self._space.task.apply(*path[-1])
        return path
