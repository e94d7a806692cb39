"""Strong-cyclic plans: depth-first over weak plans, closing one strongly connected part at a time.

The end of a weak plan is dealt with before its start. So the nodes near the goal close first, and
their conditions then cover the states that earlier slips lead to.

Each open node has a way to the goal along intended outcomes: a weak plan ends only in a closed
node or an older open one, and a node that loses its way is dropped. An edge into an open node is a
bet, since that node's condition may still grow. The bets are checked when the part closes.
"""

from planner.factored.ground import literal_in
from planner.factored.matching import ConditionIndex
from planner.replan.controller import Controller, Node, Target, edges_into, settle
from planner.replan.space import Move, Space
from planner.replan.weak.scout import Pausing, Scout

FINISH = -1  # in place of an outcome: all of the node's outcomes have been dealt with


class CyclicSearch:
    def __init__(self, space: Space, controller: Controller, scout: Scout) -> None:
        self._space, self._controller, self._scout = space, controller, scout
        self._open: dict[bytes, Node] = {}  # oldest first
        self._index = ConditionIndex()
        self._indexed: dict[int, Node] = {}
        scout.serve([controller.index, self._index])
        self._work: list[tuple[Node, int]] = []
        self._part_starts: list[int] = []  # as in Gabow's path-based search for components
        self._count = 0

    def run(self) -> Pausing[Target | None]:
        """The closed node for the initial state; None if there is no plan."""
        initial = self._space.task.initial
        while (root := self._controller.match(initial)) is None:
            moves = yield from self._scout.find(initial, None, None)
            if moves is None:
                return None
            self._follow(moves)
            while self._work:
                self._space.limits.check()
                node, outcome = self._work.pop()
                if outcome == FINISH:
                    self._finish(node)
                elif self._is_open(node) and node.targets[outcome] is None:
                    yield from self._connect(node, outcome)
        return root

    def _is_open(self, node: Node) -> bool:
        return self._open.get(node.state) is node

    def match(self, state: bytes) -> Target | None:
        target = self._controller.match(state) or self._open.get(state)
        return target or self._indexed.get(self._index.first_match(state))

    def may_take(self, move: Move) -> bool:
        """Whether a weak plan may have this move."""
        return True

    def _connect(self, node: Node, outcome: int) -> Pausing[None]:
        state = node.successors[outcome]
        target = self.match(state)
        if target is None:
            cause = (node.state, node.action, outcome)
            moves = yield from self._scout.find(state, cause, node.targets[node.intended])
            if moves is None:
                self._drop({node})
                return
            node.targets[outcome] = self._follow(moves)
        else:
            self._link(node, outcome, target)

    def _link(self, node: Node, outcome: int, target: Target) -> None:
        node.targets[outcome] = target
        if isinstance(target, Node) and not target.closed:
            while self._part_starts[-1] > target.number:
                self._part_starts.pop()

    def _follow(self, moves: list[Move]) -> Node:
        """Open a node for each move of a weak plan, and return the first."""
        nodes = [Node(self._space, *move) for move in moves]
        target = self.match(nodes[-1].successors[nodes[-1].intended])
        assert target is not None
        for node in nodes:
            node.number = self._count
            self._count += 1
            self._open[node.state] = node
            self._part_starts.append(node.number)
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

    def _publish(self, node: Node) -> None:
        """Let other states bet on the node, under its present condition."""
        self._withdraw(node)
        condition = node.condition
        if not self._space.techniques.bets:
            facts = range(self._space.ground.basic_count)
            condition = {literal_in(node.state, fact) for fact in facts}
        node.slot = self._index.add(condition)
        self._indexed[node.slot] = node

    def _withdraw(self, node: Node) -> None:
        if node.slot >= 0:
            self._index.retire(node.slot)
            del self._indexed[node.slot]
            node.slot = -1

    def _finish(self, node: Node) -> None:
        if self._part_starts[-1] != node.number:
            if self._is_open(node) and node.strengthen_all(self._space):
                self._publish(node)
            return
        part = []
        for member in reversed(self._open.values()):
            if member.number < node.number:
                break
            part.append(member)
        settle(self._space, part)
        lost = [(member, k) for member in part for k in member.lost_bets()]
        if not lost:
            self._part_starts.pop()
            self._remove(part)
            self._controller.close(part)
            return
        self._work.append((node, FINISH))
        self._work += reversed(lost)
        for member, outcome in lost:
            member.targets[outcome] = None
        for member in part:
            self._publish(member)
        self._drop({member for member, outcome in lost if outcome == member.intended})

    def _drop(self, failed: set[Node]) -> None:
        """Drop these nodes, those whose way led through them, and those no longer reached."""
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
        reached = [] if nodes[0] in failed else nodes[:1]
        seen = set(reached)
        for node in reached:
            for follower in node.followers():
                if not follower.closed and follower not in seen:
                    seen.add(follower)
                    reached.append(follower)
        self._remove([node for node in nodes if node not in seen])

    def _remove(self, nodes: list[Node]) -> None:
        for node in nodes:
            del self._open[node.state]
            self._withdraw(node)
