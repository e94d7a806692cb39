"""The index of solved beliefs: for each closed node, the states that it solves, by regression.

Any belief within a node's region can link to it. That is what keeps a plan from being a tree.
"""

from collections.abc import Sequence
from typing import NamedTuple

from planner.factored.ground import Condition, GroundAction
from planner.sensing.cyclic import GOAL_NODE, BeliefNode
from planner.sensing.encoding import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.support.bdds import Bdd
from planner.support.limits import Limits
from planner.support.numbers import set_bits

LARGEST_REGION = 20_000  # nodes, beyond four times its belief's; a larger one gives way to that


class Region(NamedTuple):
    """The states of `bdd` in which the `certain` literals hold."""

    certain: int
    bdd: Bdd


class Regions:
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        self._task, self._encoding, self._limits = task, task.encoding, limits
        self._of: dict[BeliefNode, Region] = {}
        # Each is listed under one literal that it needs, as a mask, with all that it needs.
        self._by_literal: dict[int, list[tuple[int, Bdd, BeliefNode]]] = {0: []}
        self._labels = 0
        self._by_bdd: dict[Bdd, tuple[int, list[Condition]]] = {}
        self._clauses: dict[int, list[Bdd]] = {}

    def of(self, node: BeliefNode, belief: Belief) -> Region:
        """The region of a node, at which this belief has arrived."""
        if node is GOAL_NODE:
            return self.where(self._task.ground.goal, belief)
        return self._of.get(node) or Region(node.belief.certain, node.live.bdd)

    def where(self, condition: Sequence[int], belief: Belief) -> Region:
        encoding = self._encoding
        return Region(
            encoding.reads(condition) & belief.certain, encoding.holds(condition, belief.certain)
        )

    def match(self, belief: Belief) -> BeliefNode | None:
        known, bdd = belief.known, belief.bdd
        unknown = ~known
        for label in [1 << literal for literal in set_bits(known & self._labels)] + [0]:
            for needed, region, node in self._by_literal[label]:
                if not needed & unknown and bdd <= region:
                    return node
        return None

    def elsewhere(self, belief: Belief) -> list[Condition]:
        """The certain literals of each closed node that matches the belief in all else."""
        unknown, bdd = ~belief.known, belief.bdd
        return [
            condition
            for region, (needed, conditions) in self._by_bdd.items()
            if not needed & unknown and bdd <= region
            for condition in conditions
        ]

    def add(self, nodes: Sequence[BeliefNode]) -> None:
        if len(nodes) > 1 or any(edge.target is nodes[0] for edge in nodes[0].edges):
            regions = self._of_loops(nodes)
        else:
            regions = {nodes[0]: self._regressed(nodes[0], self._of)}
        if not all(self._is_usable(regions[node], node.belief) for node in nodes):
            regions = {v: Region(v.belief.certain, v.belief.bdd) for v in nodes}
        self._of.update(regions)
        for node, (certain, bdd) in regions.items():
            needed = certain | self._encoding.implied(bdd)
            alike = self._by_bdd.setdefault(bdd, (needed & ~certain, []))
            alike[1].append(tuple(set_bits(certain)))
            labels = [1 << literal for literal in set_bits(needed & self._encoding.positive_mask)]
            label = min(labels, key=lambda label: len(self._by_literal.get(label, ())), default=0)
            self._by_literal.setdefault(label, []).append((needed, bdd, node))
            self._labels |= label

    def _is_usable(self, region: Region, belief: Belief) -> bool:
        size = region.bdd.node_count()
        small = size <= LARGEST_REGION or size <= LARGEST_REGION + 4 * belief.bdd.node_count()
        return small and belief.bdd <= region.bdd

    def _of_loops(self, nodes: Sequence[BeliefNode]) -> dict[BeliefNode, Region]:
        """The greatest sets that no run leaves, and from each state of which some run gets out."""
        encoding = self._encoding
        safe = dict.fromkeys(nodes, Region(0, encoding.true))
        while True:
            before = None
            while before != safe:
                before = dict(safe)
                for node in nodes:
                    certain, bdd = self._regressed(node, safe)
                    safe[node] = Region(certain, bdd & safe[node].bdd)
                    if not self._is_usable(safe[node], node.belief):
                        return safe
            live, before = dict.fromkeys(nodes, Region(0, encoding.false)), None
            while before != live:
                before = dict(live)
                for node in nodes:
                    bdd = self._regressed(node, live, surely=False).bdd
                    live[node] = Region(safe[node].certain, bdd & safe[node].bdd)
            if live == safe:
                return safe
            safe = live

    def _regressed(
        self, node: BeliefNode, own: dict[BeliefNode, Region], surely: bool = True
    ) -> Region:
        self._limits.check()
        encoding, certain, bdd = self._encoding, 0, self._encoding.false
        for edge in node.edges:
            assert edge.target is not None
            after = own.get(edge.target) or self.of(edge.target, edge.belief)
            seen = self.where(self._task.literals(edge.seen), edge.belief)
            certain, bdd = certain | after.certain | seen.certain, bdd | (after.bdd & seen.bdd)
        action, belief = node.action, node.belief
        reads = encoding.reads(action.precondition) | encoding.action_reads(action)
        cleared = encoding.changes(action, belief.certain)[0].cleared
        before = self.before(action, belief, bdd, surely)
        return Region(certain & ~cleared | reads & belief.certain, before)

    def before(self, action: GroundAction, belief: Belief, after: Bdd, surely: bool = True) -> Bdd:
        """States like the belief's in which the action applies, and surely or maybe leads there."""
        encoding = self._encoding
        among = encoding.holds(action.precondition, belief.certain)
        changes = encoding.changes(action, belief.certain)
        if any(change.relation for change in changes):
            among &= self._invariants(action, belief)
        bdd = among if surely else encoding.false
        for change in changes:
            some = encoding.preimage(after, change, among)
            bdd = bdd & some if surely else bdd | some
        return bdd

    def _invariants(self, action: GroundAction, belief: Belief) -> Bdd:
        """The clauses of :init on what the action tests, as far as the belief still keeps them.

        Among states that break them, as with an agent in two places, a region can be vast.
        """
        if action.index not in self._clauses:
            tested = [x for o in action.outcomes for e in o.conditional for x in e.condition]
            mask = mask_of(tested) | self._encoding.opposite(mask_of(tested))
            self._clauses[action.index] = [
                self._encoding.clause(clause, or_none=True)
                for clause in self._task.sensor_model.clauses
                if clause.kind != "unknown" and (mask_of(clause.literals) & mask).bit_count() > 1
            ]
        return self._encoding.conjoined([c for c in self._clauses[action.index] if belief.bdd <= c])
