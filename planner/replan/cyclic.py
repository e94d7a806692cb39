"""Strong-cyclic plans: depth-first over weak plans, closing one strong component at a time.

The end of a weak plan is dealt with before its start. So the nodes near the goal close first, and
their conditions then cover the states that earlier unintended outcomes lead to.

Each open node has a way to the goal along intended outcomes: a weak plan ends only in a closed node
or an older open one, and a node that loses its way is dropped. A link to an open node is tentative,
since that node's condition may still grow. It is checked when the component closes.

A loop that moves a number, as a retry that drains a battery does, never closes: its link fails, and
the next round gets a node of its own. So that a wide range need not be walked through, a *detour*
is sought after some rounds: a plan that does without the retry, such as by recharging first.
"""

from collections import Counter

from planner.factored.ground import literal_in
from planner.factored.matching import ConditionIndex
from planner.replan.controller import RuleNode, SolvedIndex, Target, edges_into, settle, widen
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import MOST_RETRIES, SEARCH_STATES
from planner.replan.weak.planner import Pausing, WeakPlanner
from planner.replan.weak.search import WeakSearch
from planner.support.graphs import postorder

FINISH = -1  # in place of an outcome: all of the node's outcomes have been dealt with


class CyclicSearch:
    def __init__(self, space: SearchSpace, solved: SolvedIndex, planner: WeakPlanner) -> None:
        self._space, self._solved, self._planner = space, solved, planner
        self._open: dict[bytes, RuleNode] = {}  # oldest first
        self._index = ConditionIndex(space.task.transitions.layout)
        self._indexed: dict[int, RuleNode] = {}
        planner.serve([solved.index, self._index])
        self._work: list[tuple[RuleNode, int]] = []
        self._component_starts: list[int] = []  # as in Gabow's path-based search for components
        self._count = 0
        self._last_undone = -1  # the count when a link was last undone
        self._retries = Counter[int]()  # by action: the plans made for links that were undone

    def run(self) -> Pausing[Target | None]:
        """The closed node for the initial state; None if there is no plan."""
        initial = self._space.task.initial
        while (root := self._solved.match(initial)) is None:
            steps = yield from self._planner.find(initial, None, None)
            if steps is None:
                return None
            first = self._follow(steps)
            while self._work:
                self._space.limits.check()
                node, outcome = self._work.pop()
                if outcome == FINISH:
                    self._finish(node)
                elif self._is_open(node) and node.targets[outcome] is None:
                    yield from self._connect(node, outcome)
            if first.closed and self._space.ground.numbers:
                return first  # a detour may cover the start too, at a far higher cost
        return root

    def _is_open(self, node: RuleNode) -> bool:
        return self._open.get(node.state) is node

    def match(self, state: bytes) -> Target | None:
        """The goal, a closed node or an open node that the state can link to; or None."""
        target = self._solved.match(state) or self._open.get(state)
        return target or self._indexed.get(self._index.first_match(state))

    def may_take(self, step: WeakStep) -> bool:
        """Whether a weak plan may have this move."""
        return True

    def _connect(self, node: RuleNode, outcome: int) -> Pausing[None]:
        """Give the outcome a target, by a new weak plan if need be; or drop the node."""
        state = node.successors[outcome]
        target = self.match(state)
        if target is None:
            cause = (node.state, node.action, outcome)
            steps = None
            if not self._planner.dead_ends.forbid_if_luck_runs_out(cause, state):
                steps = self._detour(node, state) or (
                    yield from self._planner.find(state, cause, node.targets[node.intended])
                )
            if steps is None:
                self._drop({node})
                return
            node.targets[outcome] = self._follow(steps)
        else:
            self._link(node, outcome, target)

    def _detour(self, node: RuleNode, state: bytes) -> list[WeakStep] | None:
        """A weak plan without the node's action, if it is time to try, and one is soon found."""
        space, action = self._space, node.action.index
        if not space.ground.numbers or self._last_undone <= node.number:
            return None
        self._retries[action] += 1
        if self._retries[action] < MOST_RETRIES or self._retries[action].bit_count() > 1:
            return None
        indexes = [self._solved.index, self._index]
        search = WeakSearch(self._planner.dead_ends.without(action), indexes, (), state, space.goal)
        if not search.run(SEARCH_STATES):
            return None
        self._retries[action] = 0
        return search.plan()

    def _link(self, node: RuleNode, outcome: int, target: Target) -> None:
        node.targets[outcome] = target
        if isinstance(target, RuleNode) and not target.closed:
            while self._component_starts[-1] > target.number:
                self._component_starts.pop()

    def _follow(self, steps: list[WeakStep]) -> RuleNode:
        """Open a node for each move of a weak plan, and return the first."""
        nodes = [RuleNode(self._space, *step) for step in steps]
        target = self.match(nodes[-1].successors[nodes[-1].intended])
        assert target is not None
        for node in nodes:
            node.number = self._count
            self._count += 1
            self._open[node.state] = node
            self._component_starts.append(node.number)
            self._work.append((node, FINISH))
            self._work += [(node, k) for k in range(len(node.targets)) if k != node.intended]
        self._link(nodes[-1], nodes[-1].intended, target)
        for node in reversed(nodes):
            self._space.limits.check()
            node.targets[node.intended] = target
            node.strengthen(self._space, node.intended)
            self._publish(node)
            target = node
        return nodes[0]

    def _publish(self, node: RuleNode) -> None:
        """Let other states link to the open node, under its present condition."""
        self._withdraw(node)
        condition, ranges = node.condition, node.ranges
        if not self._space.techniques.tentative_links:
            facts = range(self._space.ground.basic_count)
            condition = {literal_in(node.state, fact) for fact in facts}
            ranges = {n: (n, x, x) for n, x in enumerate(self._space.task.numbers(node.state))}
        node.slot = self._index.add(condition, ranges.values())
        self._indexed[node.slot] = node

    def _withdraw(self, node: RuleNode) -> None:
        if node.slot >= 0:
            self._index.retire(node.slot)
            del self._indexed[node.slot]
            node.slot = -1

    def _finish(self, node: RuleNode) -> None:
        """Close the component if this node is its first, or else undo the links that failed."""
        if self._component_starts[-1] != node.number:
            if self._is_open(node) and node.strengthen_all(self._space):
                self._publish(node)
            return
        component = []
        for member in reversed(self._open.values()):
            if member.number < node.number:
                break
            component.append(member)
        settle(self._space, component)
        failed = [(member, k) for member in component for k in member.failed_links(self._space)]
        if not failed:
            self._component_starts.pop()
            self._remove(component)
            if self._last_undone > node.number and self._space.ground.numbers:
                widen(self._space, component)
            self._solved.close(component)
            return
        self._work.append((node, FINISH))
        self._work += reversed(failed)
        for member, outcome in failed:
            member.targets[outcome] = None
        for member in component:
            self._publish(member)
        self._drop({member for member, outcome in failed if outcome == member.intended})

    def _drop(self, failed: set[RuleNode]) -> None:
        """Drop these nodes, those whose way led through them, and those no longer reached."""
        self._last_undone = self._count
        if not failed and self._space.ground.numbers:
            return  # each round of a retry comes here, and a node that is not reached does no harm
        nodes = list(self._open.values())
        sources = edges_into(nodes)
        doomed = [node for node in nodes if node in failed]
        for node in doomed:
            for source, outcome in sources[node]:
                source.targets[outcome] = None
                if outcome != source.intended:
                    self._work.append((source, outcome))
                elif source not in failed:
                    failed.add(source)
                    doomed.append(source)
        roots = [] if nodes[0] in failed else nodes[:1]
        seen = set(postorder(roots, lambda node: [x for x in node.followers() if not x.closed]))
        self._remove([node for node in nodes if node not in seen])

    def _remove(self, nodes: list[RuleNode]) -> None:
        for node in nodes:
            del self._open[node.state]
            self._withdraw(node)
