"""Finds the loops of a plan that can be written as `repeat ... until`, from the inside out."""

from collections.abc import Collection, Sequence

from planner.plans.policies.steps import GOAL
from planner.plans.wording import Wording
from planner.support.graphs import postorder
from planner.views.outline import Arm, Fork, by_target, pooled, total_share
from planner.views.text.blocks import Block, Loop, Unit

MOST_NESTED = 4  # loops within loops
MOST_OPTIONS = 3  # of a condition on the outcomes of several steps


def structure(forks: Sequence[Fork], wording: Wording, tails: Collection[int] = ()) -> Block:
    """The whole plan as one block. The `tails` are to be written out wherever they come."""
    return _Finder(forks, wording, tails).block()


class _Finder:
    """Each loop that it accepts becomes one unit. Every arm is looked at a bounded number of times,
    since a loop that it refuses leaves its steps `tangled`, which rules out the loops around it.
    """

    def __init__(self, forks: Sequence[Fork], wording: Wording, tails: Collection[int]) -> None:
        self._wording = wording
        self._defeats = {number for number, fork in enumerate(forks) if not fork.arms}
        self._endings = {GOAL, *self._defeats, *tails}

        def onward(step: int) -> list[int]:
            return [arm.target for arm in forks[step].arms[::-1] if arm.target not in self._endings]

        order = postorder([0], onward)[::-1]  # only the arms that close loops lead backward
        self._rank = {step: place for place, step in enumerate(order)}
        self._units = {step: Unit(step, forks[step].arms) for step in order}
        self._sources: dict[int, list[int]] = {}
        for step in order:
            for arm in forks[step].arms:
                self._sources.setdefault(arm.target, []).append(step)
        self._heads: dict[int, int] = {}  # of the loop that has taken a unit in
        self._tangled: set[int] = set()

    def block(self) -> Block:
        for head, place in reversed(self._rank.items()):
            if closers := [x for x in self._sources.get(head, ()) if self._rank[x] >= place]:
                self._close(head, closers)
        return Block(list(self._units.values()), {GOAL}, self._endings)

    def _close(self, head: int, closers: list[int]) -> None:
        steps, sound = self._members(head, closers)
        whole = self._loop(steps) if sound else None
        # A retry of the first step alone may be what keeps the larger loop from its shape.
        retries = head in closers and (len(steps) > 1 or not sound)
        if retries and not (whole and _is_plain(whole)) and (inner := self._loop([head])):
            plain, self._units[head] = self._units[head], inner
            if sound and (outer := self._loop(steps)):
                whole = outer
            elif whole:
                self._units[head] = plain
        if whole is None:
            self._tangled.update(steps)
            return
        self._units[head] = whole
        for step in steps[1:]:
            self._heads[step] = head
            del self._units[step]

    def _members(self, head: int, closers: list[int]) -> tuple[list[int], bool]:
        """The units of the loop in order, and whether the head is the only way in."""
        found, todo = {head}, list(closers)
        while todo:
            step = todo.pop()
            while step in self._heads:
                step = self._heads[step]
            if step in self._tangled or self._rank[step] < self._rank[head]:
                return list(found), False
            if step not in found:
                found.add(step)
                todo += self._sources[step]
        return sorted(found, key=self._rank.__getitem__), True

    def _loop(self, steps: list[int]) -> Unit | None:
        head, inside, units = steps[0], set(steps), [self._units[step] for step in steps]
        nesting = 1 + max(unit.loop.nesting if unit.loop else 0 for unit in units)
        leaving = {arm.target for unit in units for arm in unit.arms} - inside
        if nesting > MOST_NESTED or not leaving:
            return None
        # The `until` leads to what goes on, if anything does. Other ways out end the run in place.
        exits = leaving - self._endings or leaving - self._defeats or leaving
        body = Block(units, {head, *exits}, (leaving - exits) & self._endings)
        arriving: list[Arm] = []
        last: dict[int, Unit] = {}
        jumps: set[int] = set()
        for unit in units:
            jumps.update(unit.loop.jumps if unit.loop else ())
            for arm in unit.arms:
                if arm.target in body.ends and body.runs_on(unit, arm.target):
                    arriving.append(arm)
                    last[unit.step] = unit
                elif arm.target in body.ends:
                    jumps.add(arm.target)
        out = [arm for arm in arriving if arm.target != head]
        if len(out) in (0, len(arriving)):
            return None
        mixed = (
            self._wording.joins_steps or len(last) > 1 or any(unit.mixed for unit in last.values())
        )
        until = self._until(head, arriving, out, mixed)
        arms = self._told_apart(out) if mixed else out
        if until is None or arms is None:
            return None
        # A chance belongs to one try of one step.
        if mixed or any(unit.loop for unit in last.values()):
            until = until._replace(share=None)
        if nesting > 1 or len(units) > 1:
            arms = [arm._replace(share=None) for arm in arms]
        return Unit(head, arms, Loop(body, until, list(jumps - self._endings), nesting), mixed)

    def _until(self, head: int, arriving: list[Arm], out: list[Arm], mixed: bool) -> Arm | None:
        """What holds after the arms that lead out, and after none that leads round again."""
        if mixed or len(out) > 1:
            transitions, targets = pooled(arriving)
            groups = [int(target != head) for target in targets]
            if found := self._wording.separate(transitions, groups, [1], MOST_OPTIONS, mixed):
                return Arm(found[1].text, head, total_share(out))
        return (
            None if mixed else Arm(" or ".join([x.condition for x in out]), head, total_share(out))
        )

    def _told_apart(self, out: list[Arm]) -> list[Arm] | None:
        arms = [Arm("", to, None, pooled(alike)[0]) for to, alike in by_target(out).items()]
        if len(arms) == 1:
            return arms
        found = self._wording.separate(*pooled(arms), None, MOST_OPTIONS, True)
        if found is None:
            return None
        return [x._replace(condition=found[x.target].text, news=found[x.target].news) for x in arms]


def _is_plain(unit: Unit) -> bool:
    """Whether every way round the loop passes its `until`."""
    return unit.loop is not None and unit.step not in unit.loop.jumps
