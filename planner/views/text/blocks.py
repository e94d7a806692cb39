"""Where each step of a plan stands in its text, so that branches meet again without a jump.

A step that one arm alone leads to is written inside that arm. Any other comes after the `if` of
its immediate dominator, as in Ramsey's "Beyond Relooper".
"""

from collections.abc import Container, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from planner.views.outline import Arm

DEEPEST = 8  # levels of `if`; what would go deeper comes after its `if` instead
END = -2  # in place of a step: the end of the block


class Loop(NamedTuple):
    """`jumps` are the steps outside that its body goes to without passing the `until`."""

    body: "Block"
    until: Arm
    jumps: Sequence[int]
    nesting: int


class Unit(NamedTuple):
    """A step, or a whole loop that starts with it, and what may follow.

    The arms are `mixed` if their outcomes are those of several steps.
    """

    step: int
    arms: Sequence[Arm]
    loop: Loop | None = None
    mixed: bool = False


class Block:
    """A loop's body, or the whole plan. `units` are in topological order, but for closing loops.

    Reaching its end leads to one of the steps in `ends`. The steps in `endings` are not among its
    units: they end the run, and are written out wherever they come.
    """

    def __init__(self, units: Sequence[Unit], ends: Container[int], endings: Container[int]):
        self.units = {unit.step: unit for unit in units}
        self.first, self.ends = units[0], ends
        self.owners: dict[int, int] = {}  # of the units that are written inside an arm
        self.sequels: dict[int, list[int]] = {}  # what is written after each unit's arms
        self.after: dict[int, int] = {}  # where a run goes on when it leaves those arms
        children, shared = _dominated(units)
        self.height = self._place(units, children, shared, endings)
        follower = {self.first.step: END}
        for unit in units:
            chain = [*self.sequels[unit.step], follower[unit.step]]
            self.after[unit.step] = chain[0]
            for child in children.get(unit.step, ()):
                follower[child] = chain[0]
            follower.update(pairwise(chain))

    def runs_on(self, unit: Unit, target: int) -> bool:
        """Whether the unit's arm to this target needs no line at all."""
        after = self.after[unit.step]
        return target in self.ends if after == END else target == after

    def _place(
        self,
        units: Sequence[Unit],
        children: Mapping[int, list[int]],
        shared: Container[int],
        endings: Container[int],
    ) -> int:
        heights: dict[int, int] = {}
        for step, arms, loop, _ in reversed(units):
            height = max(int(len(arms) > 1), loop.body.height + 1 if loop else 0)
            # Where the other arms all end the run, a branching rest reads better unindented.
            flat = sum([arm.target not in endings for arm in arms]) == 1
            deepest = 0 if len(arms) == 1 else 1 if flat else DEEPEST
            self.sequels[step] = []
            for child in children.get(step, ()):
                if child in shared or heights[child] >= deepest:
                    self.sequels[step].append(child)
                    height = max(height, heights[child])
                else:
                    self.owners[child] = step
                    height = max(height, heights[child] + 1)
            heights[step] = height
        return heights[self.first.step]


def _dominated(units: Sequence[Unit]) -> tuple[dict[int, list[int]], set[int]]:
    """Each unit's children in the dominator tree, in order; and the units that no one arm owns."""
    places = {unit.step: place for place, unit in enumerate(units)}
    tree, parents = _Tree(), [-1] * len(units)
    children: dict[int, list[int]] = {}
    shared: set[int] = set()
    for place, unit in enumerate(units):
        if place:
            tree.add(parents[place])
            children.setdefault(units[parents[place]].step, []).append(unit.step)
        jumps = unit.loop.jumps if unit.loop else ()
        shared.update(jumps)
        for target in *[arm.target for arm in unit.arms], *jumps:
            other = places.get(target, 0)
            if other > place and parents[other] < 0:
                parents[other] = place
            elif other > place:
                parents[other] = tree.common_ancestor(parents[other], place)
                shared.add(target)
    return children, shared


class _Tree:
    """Grows from the root 0. Skew-binary skip links find an ancestor in logarithmic time."""

    def __init__(self) -> None:
        self._parent, self._skip, self._depth = [0], [0], [0]

    def add(self, parent: int) -> None:
        skip, depth = self._skip, self._depth
        far = skip[parent]
        even = depth[parent] - depth[far] == depth[far] - depth[skip[far]]
        self._parent.append(parent)
        skip.append(skip[far] if even else parent)
        depth.append(depth[parent] + 1)

    def common_ancestor(self, one: int, other: int) -> int:
        parent, skip, depth = self._parent, self._skip, self._depth
        if depth[one] < depth[other]:
            one, other = other, one
        while depth[one] > depth[other]:
            one = skip[one] if depth[skip[one]] >= depth[other] else parent[one]
        while one != other:
            up = parent if skip[one] == skip[other] else skip
            one, other = up[one], up[other]
        return one
