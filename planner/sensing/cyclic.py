"""Strong-cyclic plans over beliefs, built from weak plans as `planner.replan.cyclic` builds them.

A weak plan intends one percept after each action. Each unintended percept gets a weak plan in turn,
the deepest first, which ends at the goal or at a node that matches its belief. A node is closed
once every edge that it can reach has a target.

The difference is in loops: one is sound only if every true state gets out of it. So each node knows
its *live* states, from which some run reaches the goal, and an edge may lead back to it only with
those. If a belief comes round again with states that are not yet live, one of them gets a weak plan
of its own. That gives the controller its memory, and it ends, since each belief starts a new weak
plan at most once.

A weak plan never risks a known dead end. When a new one is found, all open nodes are dropped. So
the search is complete, and a dead initial belief is a proof.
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
        self.closed = False  # every edge that it can reach has a target


GOAL_NODE = BeliefNode(None, None)
GOAL_NODE.closed = True


class PerceptEdge:
    __slots__ = ("belief", "seen", "source", "target")

    def __init__(self, source: BeliefNode | None, seen: Seen, belief: Any) -> None:
        self.source, self.seen, self.belief = source, seen, belief
        self.target: BeliefNode | None = None


class BeliefStep(NamedTuple):
    """A step of a weak plan: an action, all its percepts, and the number of the intended one."""

    action: Any
    percepts: Sequence[tuple[Seen, Any]]
    intended: int


class BeliefWeakPlanner(ABC):
    """Finds weak plans, and keeps the index of solved beliefs and the dead ends."""

    may_loop = True  # False if no action has several outcomes

    @abstractmethod
    def find(self, belief: Any, among: Any, match: Callable[[Any], Any]) -> list[BeliefStep] | None:
        """A weak plan to a belief for which `match` gives a node; None if this is a dead end.

        Unless `among` is None, one of those states must be able to follow the plan.
        """

    @abstractmethod
    def is_dead(self, belief: Any) -> bool: ...

    @abstractmethod
    def leading_to(self, belief: Any, action: Any, after: Any) -> Any:
        """The states of the belief from which the action may lead into `after`."""

    @abstractmethod
    def close(self, nodes: Sequence[BeliefNode]) -> None:
        """Add to the solved beliefs one node, or all those of some loops."""

    @abstractmethod
    def match(self, belief: Any) -> BeliefNode | None:
        """A closed node that takes every state of the belief to the goal."""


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
        """The node for the initial belief; None if there is no plan."""
        while not self._planner.is_dead(self._problem.initial):
            start = PerceptEdge(None, None, self._problem.initial)
            self._work, self._open, self._changed = [start], {}, []
            if self._connect_all():
                return start.target
        return None

    def _connect_all(self) -> bool:
        """Give every edge a target. False if a new dead end was found."""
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
        """An edge with no target, and the states there that follow from some that are not live."""
        states = node.belief - node.live
        while True:
            afters = [after for _, after in self._problem.percepts(states, node.action)]
            edge = next(edge for edge in node.edges if afters[0] <= edge.belief)
            if edge.target is None:
                return edge, afters[0]
            node, states = edge.target, afters[0]

    def _follow(self, edge: PerceptEdge, steps: list[BeliefStep]) -> None:
        for action, percepts, intended in steps:
            edge.target = node = BeliefNode(action, edge.belief)
            if edge.source is not None:
                node.sources.append(edge.source)
            node.edges = [PerceptEdge(node, seen, belief) for seen, belief in percepts]
            self._work += reversed(node.edges)
            self._open[node] = None
            edge = node.edges[intended]
            if (target := self._match(edge.belief)) is not None:
                self._link(edge, target)
                return
        self._link(edge, self._match(edge.belief))

    def _link(self, edge: PerceptEdge, target: BeliefNode | None) -> None:
        assert target is not None  # a weak plan ends where a node matches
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
        """The groups of nodes that can be closed, each after all that it leads to."""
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
