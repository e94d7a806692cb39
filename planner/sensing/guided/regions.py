"""The states from which a finished part of the controller works, found by regression.

Any belief within a part's region can join it. That is what keeps a plan from being a tree.
"""

from collections.abc import Sequence
from typing import NamedTuple

from planner.factored.ground import Condition, GroundAction
from planner.sensing.building import END, Vertex
from planner.sensing.logic import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.support.bdds import Bdd
from planner.support.limits import Limits
from planner.support.numbers import set_bits

LARGEST_REGION = 20_000  # nodes, beyond four times its belief's; a larger one gives way to that


class Region(NamedTuple):
    """The states of `worlds` in which the `plain` literals hold."""

    plain: int
    worlds: Bdd


class Regions:
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        self._task, self._logic, self._limits = task, task.logic, limits
        self._of: dict[Vertex, Region] = {}
        # Each is listed under one literal that it needs, as a mask, with all that it needs.
        self._shelves: dict[int, list[tuple[int, Bdd, Vertex]]] = {0: []}
        self._labels = 0
        self._alike: dict[Bdd, tuple[int, list[Condition]]] = {}
        self._clauses: dict[int, list[Bdd]] = {}

    def of(self, vertex: Vertex, belief: Belief) -> Region:
        """`belief` is one that has come to the vertex."""
        if vertex is END:
            return self.where(self._task.ground.goal, belief)
        return self._of.get(vertex) or Region(vertex.belief.plain, vertex.live.worlds)

    def where(self, condition: Sequence[int], belief: Belief) -> Region:
        logic = self._logic
        return Region(logic.reads(condition) & belief.plain, logic.holds(condition, belief.plain))

    def holding(self, belief: Belief) -> Vertex | None:
        known, worlds = belief.known, belief.worlds
        unknown = ~known
        for label in [1 << literal for literal in set_bits(known & self._labels)] + [0]:
            for needed, region, vertex in self._shelves[label]:
                if not needed & unknown and worlds <= region:
                    return vertex
        return None

    def elsewhere(self, belief: Belief) -> list[Condition]:
        """The plain literals that each part needs, of those that suit the belief in all else."""
        unknown, worlds = ~belief.known, belief.worlds
        return [
            condition
            for region, (needed, conditions) in self._alike.items()
            if not needed & unknown and worlds <= region
            for condition in conditions
        ]

    def add(self, vertices: Sequence[Vertex]) -> None:
        if len(vertices) > 1 or any(way.target is vertices[0] for way in vertices[0].ways):
            regions = self._of_loops(vertices)
        else:
            regions = {vertices[0]: self._backed_up(vertices[0], self._of)}
        if not all(self._is_usable(regions[vertex], vertex.belief) for vertex in vertices):
            regions = {v: Region(v.belief.plain, v.belief.worlds) for v in vertices}
        self._of.update(regions)
        for vertex, (plain, worlds) in regions.items():
            needed = plain | self._logic.implied(worlds)
            alike = self._alike.setdefault(worlds, (needed & ~plain, []))
            alike[1].append(tuple(set_bits(plain)))
            labels = [1 << literal for literal in set_bits(needed & self._logic.positive_mask)]
            label = min(labels, key=lambda label: len(self._shelves.get(label, ())), default=0)
            self._shelves.setdefault(label, []).append((needed, worlds, vertex))
            self._labels |= label

    def _is_usable(self, region: Region, belief: Belief) -> bool:
        size = region.worlds.node_count()
        small = size <= LARGEST_REGION or size <= LARGEST_REGION + 4 * belief.worlds.node_count()
        return small and belief.worlds <= region.worlds

    def _of_loops(self, vertices: Sequence[Vertex]) -> dict[Vertex, Region]:
        """The greatest sets that no run leaves, and from each state of which some run gets out."""
        logic = self._logic
        safe = dict.fromkeys(vertices, Region(0, logic.true))
        while True:
            before = None
            while before != safe:
                before = dict(safe)
                for vertex in vertices:
                    plain, worlds = self._backed_up(vertex, safe)
                    safe[vertex] = Region(plain, worlds & safe[vertex].worlds)
                    if not self._is_usable(safe[vertex], vertex.belief):
                        return safe
            live, before = dict.fromkeys(vertices, Region(0, logic.false)), None
            while before != live:
                before = dict(live)
                for vertex in vertices:
                    worlds = self._backed_up(vertex, live, surely=False).worlds
                    live[vertex] = Region(safe[vertex].plain, worlds & safe[vertex].worlds)
            if live == safe:
                return safe
            safe = live

    def _backed_up(self, vertex: Vertex, own: dict[Vertex, Region], surely: bool = True) -> Region:
        self._limits.check()
        logic, plain, worlds = self._logic, 0, self._logic.false
        for way in vertex.ways:
            assert way.target is not None
            after = own.get(way.target) or self.of(way.target, way.belief)
            seen = self.where(self._task.literals(way.seen), way.belief)
            plain, worlds = plain | after.plain | seen.plain, worlds | (after.worlds & seen.worlds)
        action, belief = vertex.action, vertex.belief
        reads = logic.reads(action.precondition) | logic.action_reads(action)
        cleared = logic.changes(action, belief.plain)[0].cleared
        before = self.before(action, belief, worlds, surely)
        return Region(plain & ~cleared | reads & belief.plain, before)

    def before(self, action: GroundAction, belief: Belief, after: Bdd, surely: bool = True) -> Bdd:
        """States like the belief's in which the action applies, and surely or maybe leads there."""
        logic = self._logic
        among = logic.holds(action.precondition, belief.plain)
        changes = logic.changes(action, belief.plain)
        if any(change.relation for change in changes):
            among &= self._usual(action, belief)
        worlds = among if surely else logic.false
        for change in changes:
            some = logic.preimage(after, change, among)
            worlds = worlds & some if surely else worlds | some
        return worlds

    def _usual(self, action: GroundAction, belief: Belief) -> Bdd:
        """The clauses of :init on what the action tests, as far as the belief still keeps them.

        Among states that break them, as with an agent in two places, a region can be vast.
        """
        if action.index not in self._clauses:
            tested = [x for o in action.outcomes for e in o.conditional for x in e.condition]
            mask = mask_of(tested) | self._logic.opposite(mask_of(tested))
            self._clauses[action.index] = [
                self._logic.clause(doubt, or_none=True)
                for doubt in self._task.hiding.clauses
                if doubt.kind != "unknown" and (mask_of(doubt.literals) & mask).bit_count() > 1
            ]
        return self._logic.conjoined([c for c in self._clauses[action.index] if belief.worlds <= c])
