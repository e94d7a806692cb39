"""`replan` for beliefs: a controller grows from paths, each for one hoped-for run of percepts.

The other percepts along a path are open ways, which get paths in turn, the deepest first. A path
ends at the goal, or as soon as it can join a part of the controller that suits its belief.

A loop is sound only if every true state gets out of it. So each vertex knows its *live* states,
from which some run arrives, and a edge may lead back to it only with those. If a belief comes round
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


class BeliefNode:
    """One action of the controller, and the belief for which it was chosen."""

    __slots__ = ("action", "belief", "closed", "edges", "live", "sources")

    def __init__(self, action: Any, belief: Any) -> None:
        self.action, self.belief = action, belief
        self.live: Any = None
        self.edges: list[PerceptEdge] = []
        self.sources: list[BeliefNode] = []
        self.closed = False  # no open edge can be reached from it


GOAL_NODE = BeliefNode(None, None)
GOAL_NODE.closed = True


class PerceptEdge:
    __slots__ = ("belief", "seen", "source", "target")

    def __init__(self, source: BeliefNode | None, seen: Seen, belief: Any) -> None:
        self.source, self.seen, self.belief = source, seen, belief
        self.target: BeliefNode | None = None


class BeliefStep(NamedTuple):
    action: Any
    percepts: Sequence[tuple[Seen, Any]]
    taken: int


class BeliefWeakPlanner(ABC):
    """Finds the paths, and remembers finished parts and dead beliefs."""

    may_loop = True  # False if no action has several outcomes

    @abstractmethod
    def find(self, belief: Any, among: Any, match: Callable[[Any], Any]) -> list[BeliefStep] | None:
        """To a belief that can `match`; None once this one is known to be dead.

        Unless `among` is None, the path must be one that one of those states can take.
        """

    @abstractmethod
    def is_dead(self, belief: Any) -> bool: ...

    @abstractmethod
    def leading_to(self, belief: Any, action: Any, after: Any) -> Any:
        """The states of the belief from which the action may lead into `after`."""

    @abstractmethod
    def close(self, nodes: Sequence[BeliefNode]) -> None:
        """One finished vertex, or all those of some loops."""

    @abstractmethod
    def match(self, belief: Any) -> BeliefNode | None:
        """A finished vertex that takes every state of the belief to the goal."""


class BeliefCyclicSearch:
    def __init__(
        self, problem: HiddenProblem[Any, Any], planner: BeliefWeakPlanner, limits: Limits
    ) -> None:
        self._problem, self._planner, self._limits = problem, planner, limits
        self._work: list[PerceptEdge] = []
        self._open: dict[BeliefNode, None] = {}
        self._changed: list[BeliefNode] = []  # nodes with an edge that has just been linked
        self._has_loop = False

    def run(self) -> BeliefNode | None:
        """The first vertex, or None if there is no plan."""
        while not self._planner.is_dead(self._problem.initial):
            start = PerceptEdge(None, None, self._problem.initial)
            self._work, self._open, self._changed = [start], {}, []
            if self._connect_all():
                return start.target
        return None

    def _connect_all(self) -> bool:
        while self._work:
            self._limits.check()
            if self._work[-1].target is not None:
                self._work.pop()
                continue
            self._close()
            edge, among = self._work[-1], None
            if (target := self._match(edge.belief)) is not None:
                self._link(edge, target)
                continue
            for node in self._open if self._planner.may_loop else ():
                if node.belief == edge.belief:
                    edge, among = self._edge_not_live(node)
                    break
            if (steps := self._planner.find(edge.belief, among, self._match)) is None:
                return False
            self._follow(edge, steps)
        return True

    def _match(self, belief: Any) -> BeliefNode | None:
        if self._problem.is_goal(belief):
            return GOAL_NODE
        if (node := self._planner.match(belief)) is not None or not self._planner.may_loop:
            return node
        return next((v for v in reversed(self._open) if v.live and belief <= v.live), None)

    def _edge_not_live(self, node: BeliefNode) -> tuple[PerceptEdge, Any]:
        """An open edge, and states there that come of some at the vertex that are not live."""
        states = node.belief - node.live
        while True:
            afters = [after for _, after in self._problem.percepts(states, node.action)]
            edge = next(edge for edge in node.edges if afters[0] <= edge.belief)
            if edge.target is None:
                return edge, afters[0]
            node, states = edge.target, afters[0]

    def _follow(self, edge: PerceptEdge, steps: list[BeliefStep]) -> None:
        for action, percepts, taken in steps:
            edge.target = node = BeliefNode(action, edge.belief)
            node.sources += [edge.source] if edge.source else []
            node.edges = [PerceptEdge(node, seen, belief) for seen, belief in percepts]
            self._work += reversed(node.edges)
            self._open[node] = None
            edge = node.edges[taken]
            if (target := self._match(edge.belief)) is not None:
                self._link(edge, target)
                return
        self._link(edge, self._match(edge.belief))

    def _link(self, edge: PerceptEdge, target: BeliefNode | None) -> None:
        assert target is not None  # a path ends where it can join
        edge.target = target
        if edge.source is not None:
            self._changed.append(edge.source)
            if not target.closed:
                target.sources.append(edge.source)
                self._has_loop = True
            if self._planner.may_loop:
                self._propagate_live(edge.source)

    def _propagate_live(self, first: BeliefNode) -> None:
        todo = [first]
        while todo:
            self._limits.check()
            node = todo.pop()
            if (live := node.live) == node.belief:
                continue
            for edge in node.edges:
                if edge.target is not None and (edge.target.closed or edge.target.live):
                    after = edge.belief if edge.target.closed else edge.belief & edge.target.live
                    more = self._planner.leading_to(node.belief, node.action, after)
                    live = more if live is None else live | more
            if live != node.live:
                node.live = live
                todo += node.sources

    def _close(self) -> None:
        for nodes in self._closable():
            self._limits.check()
            self._planner.close(nodes)
            for node in nodes:
                node.closed = True
                del self._open[node]
                self._changed += node.sources

    def _closable(self) -> Iterator[list[BeliefNode]]:
        """Each group comes after all that it leads to."""
        while self._changed:
            node = self._changed.pop()
            if not node.closed and all(w.target and w.target.closed for w in node.edges):
                yield [node]
        if not self._has_loop:
            return
        waiting = [v for v in self._open if any(edge.target is None for edge in v.edges)]
        held = set(waiting)
        for node in waiting:
            waiting += [source for source in node.sources if source not in held]
            held.update(node.sources)
        if looping := [node for node in reversed(self._open) if node not in held]:
            yield looping
