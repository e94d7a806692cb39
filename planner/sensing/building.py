"""`replan` for beliefs: a controller grows from paths, each for one hoped-for run of percepts.

The other percepts along a path are open ways, which get paths in turn, the deepest first. A path
ends at the goal, or as soon as it can join a part of the controller that suits its belief.

A loop is sound only if every true state gets out of it. So each vertex knows its *live* states,
from which some run arrives, and a way may lead back to it only with those. If a belief comes round
again with states that are not yet live, one of them gets a path of its own. That gives the
controller its memory, and it ends, since each belief starts a new path at most once.

A path never risks a belief that is known to be dead. When a new one is found, all that is
unfinished is dropped; so the search is complete, and a dead start is a proof.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from planner.model.hidden import HiddenProblem, Seen
from planner.support.limits import Limits


class Vertex:
    """One action of the controller, and the belief for which it was chosen."""

    __slots__ = ("action", "belief", "finished", "live", "sources", "ways")

    def __init__(self, action: Any, belief: Any) -> None:
        self.action, self.belief = action, belief
        self.live: Any = None
        self.ways: list[Way] = []
        self.sources: list[Vertex] = []
        self.finished = False  # no open way can be reached from it


END = Vertex(None, None)
END.finished = True


class Way:
    __slots__ = ("belief", "seen", "source", "target")

    def __init__(self, source: Vertex | None, seen: Seen, belief: Any) -> None:
        self.source, self.seen, self.belief = source, seen, belief
        self.target: Vertex | None = None


class Move(NamedTuple):
    action: Any
    percepts: Sequence[tuple[Seen, Any]]
    taken: int


class Scout(ABC):
    """Finds the paths, and remembers finished parts and dead beliefs."""

    may_loop = True  # False if no action has several outcomes

    @abstractmethod
    def path(self, belief: Any, among: Any, join: Callable[[Any], Any]) -> list[Move] | None:
        """To a belief that can `join`; None once this one is known to be dead.

        Unless `among` is None, the path must be one that one of those states can take.
        """

    @abstractmethod
    def is_dead(self, belief: Any) -> bool: ...

    @abstractmethod
    def leading_to(self, belief: Any, action: Any, after: Any) -> Any:
        """The states of the belief from which the action may lead into `after`."""

    @abstractmethod
    def keep(self, vertices: Sequence[Vertex]) -> None:
        """One finished vertex, or all those of some loops."""

    @abstractmethod
    def kept_for(self, belief: Any) -> Vertex | None:
        """A finished vertex that takes every state of the belief to the goal."""


class Builder:
    def __init__(self, problem: HiddenProblem[Any, Any], scout: Scout, limits: Limits) -> None:
        self._problem, self._scout, self._limits = problem, scout, limits
        self._open: list[Way] = []
        self._unfinished: dict[Vertex, None] = {}
        self._closed: list[Vertex] = []  # whose ways have changed since they were last looked at
        self._has_loop = False

    def run(self) -> Vertex | None:
        """The first vertex, or None if there is no plan."""
        while not self._scout.is_dead(self._problem.initial):
            start = Way(None, None, self._problem.initial)
            self._open, self._unfinished, self._closed = [start], {}, []
            if self._close_all():
                return start.target
        return None

    def _close_all(self) -> bool:
        while self._open:
            self._limits.check()
            if self._open[-1].target is not None:
                self._open.pop()
                continue
            self._finish()
            way, among = self._open[-1], None
            if (target := self._join(way.belief)) is not None:
                self._link(way, target)
                continue
            for vertex in self._unfinished if self._scout.may_loop else ():
                if vertex.belief == way.belief:
                    way, among = self._neglected(vertex)
                    break
            if (moves := self._scout.path(way.belief, among, self._join)) is None:
                return False
            self._lay(way, moves)
        return True

    def _join(self, belief: Any) -> Vertex | None:
        if self._problem.is_goal(belief):
            return END
        if (vertex := self._scout.kept_for(belief)) is not None or not self._scout.may_loop:
            return vertex
        return next((v for v in reversed(self._unfinished) if v.live and belief <= v.live), None)

    def _neglected(self, vertex: Vertex) -> tuple[Way, Any]:
        """An open way, and states there that come of some at the vertex that are not live."""
        states = vertex.belief - vertex.live
        while True:
            afters = [after for _, after in self._problem.percepts(states, vertex.action)]
            way = next(way for way in vertex.ways if afters[0] <= way.belief)
            if way.target is None:
                return way, afters[0]
            vertex, states = way.target, afters[0]

    def _lay(self, way: Way, moves: list[Move]) -> None:
        for action, percepts, taken in moves:
            way.target = vertex = Vertex(action, way.belief)
            vertex.sources += [way.source] if way.source else []
            vertex.ways = [Way(vertex, seen, belief) for seen, belief in percepts]
            self._open += reversed(vertex.ways)
            self._unfinished[vertex] = None
            way = vertex.ways[taken]
            if (target := self._join(way.belief)) is not None:
                self._link(way, target)
                return
        self._link(way, self._join(way.belief))

    def _link(self, way: Way, target: Vertex | None) -> None:
        assert target is not None  # a path ends where it can join
        way.target = target
        if way.source is not None:
            self._closed.append(way.source)
            if not target.finished:
                target.sources.append(way.source)
                self._has_loop = True
            if self._scout.may_loop:
                self._enliven(way.source)

    def _enliven(self, first: Vertex) -> None:
        todo = [first]
        while todo:
            self._limits.check()
            vertex = todo.pop()
            if (live := vertex.live) == vertex.belief:
                continue
            for way in vertex.ways:
                if way.target is not None and (way.target.finished or way.target.live):
                    after = way.belief if way.target.finished else way.belief & way.target.live
                    more = self._scout.leading_to(vertex.belief, vertex.action, after)
                    live = more if live is None else live | more
            if live != vertex.live:
                vertex.live = live
                todo += vertex.sources

    def _finish(self) -> None:
        for vertices in self._finishing():
            self._limits.check()
            self._scout.keep(vertices)
            for vertex in vertices:
                vertex.finished = True
                del self._unfinished[vertex]
                self._closed += vertex.sources

    def _finishing(self) -> Iterator[list[Vertex]]:
        """Each group comes after all that it leads to."""
        while self._closed:
            vertex = self._closed.pop()
            if not vertex.finished and all(w.target and w.target.finished for w in vertex.ways):
                yield [vertex]
        if not self._has_loop:
            return
        waiting = [v for v in self._unfinished if any(way.target is None for way in v.ways)]
        held = set(waiting)
        for vertex in waiting:
            waiting += [source for source in vertex.sources if source not in held]
            held.update(vertex.sources)
        if looping := [vertex for vertex in reversed(self._unfinished) if vertex not in held]:
            yield looping
