"""Builds a controller anew around a given line, and polishes the weak plan for each slip."""

from itertools import islice
from math import inf, sqrt

from planner.factored.transitions import satisfies
from planner.replan.cheaper.effort import Effort
from planner.replan.cheaper.legs import Leg, Legs, price_of
from planner.replan.cheaper.polishing import ROUNDING, Polisher
from planner.replan.cheaper.tuning import LONGEST_MEND, RUN_ON, SLIP_PATIENCE
from planner.replan.cheaper.values import Valued
from planner.replan.controller import Controller, Node, Target
from planner.replan.drivers import DRIVERS
from planner.replan.space import Move
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.scout import Pausing, Restart, Scout


class Rebuilding(Scout):
    """`old` is the plan in hand, whose way of mending a slip is kept if it still fits."""

    def __init__(
        self, dead_ends: DeadEnds, legs: Legs, polisher: Polisher, effort: Effort, old: Valued
    ) -> None:
        space = dead_ends.space
        super().__init__(space, dead_ends)
        self._legs, self._polisher = legs, polisher
        self._effort, self._old = effort, old
        self._driver = DRIVERS[space.criterion](space, Controller(space), self)
        self._chances: dict[bytes, float] = {}  # of coming to a state, roughly
        self._generated = space.limits.generated
        self.allowance = inf

    def run(self, main: list[Move] | None, most_work: float) -> Target | None:
        """The new root, or None if that takes more work than this, polishing aside.

        Without a `main` line, it looks for one.
        """
        self._main, self._work_left = main, most_work
        search = self._driver.run()
        try:
            while True:
                next(search)
                self._count_work()
        except StopIteration as end:
            root: Target | None = end.value
            return root
        except Restart:
            return None

    def _count_work(self, moves: int = 0) -> None:
        generated = self._space.limits.generated
        work = self._effort.state_work * (generated - self._generated) + 50 * moves
        self._effort.spend(work)
        self._generated, self._work_left = generated, self._work_left - work
        if self._work_left < 0:
            raise Restart

    def find(
        self, state: bytes, cause: Move | None, rejoin: Target | None
    ) -> Pausing[list[Move] | None]:
        chance, moves = 1.0, None
        if cause is None:
            moves, self._main = self._main, None
        else:
            chance = self._chances.get(cause[0], 0.0) * cause[1].outcomes[cause[2]].chance
        if not moves:
            moves = self._as_before(state) if cause else None
            moves = moves or (yield from super().find(state, cause, rejoin))
            self._count_work(1)
            if moves is None:
                return None
            if self._effort.left() > 0:
                moves = self._polished(moves, chance) or moves
                self._generated = self._space.limits.generated
        self._count_work(len(moves))
        self._chances.update(dict.fromkeys([move[0] for move in moves], chance))
        return moves

    def _as_before(self, state: bytes) -> list[Move] | None:
        run = islice(self._old.run_from(state), LONGEST_MEND)
        line = [self._legs.of(action)[number] for action, number in run]
        return self._until_matched(self._polisher.course(state, ()).moves(line))

    def _polished(self, moves: list[Move], chance: float) -> list[Move] | None:
        line = [self._legs.of(action)[number] for _, action, number in moves]
        stake = chance * price_of(line) / self._old.cost
        end = self._run_on(self._space.task.apply(*moves[-1]), line)
        course = self._polisher.course(moves[0][0], tuple(end.condition))
        patience = 1 + SLIP_PATIENCE * sqrt(stake * (1 + self._effort.left() / 3e5))
        *_, better = self._polisher.polished(course, line, patience, chance / self._old.cost)
        if price_of(better) >= price_of(line) * (1 - ROUNDING):
            return None
        return self._until_matched(course.moves(better))

    def _until_matched(self, moves: list[Move] | None) -> list[Move] | None:
        """The moves up to the first state that the new controller covers, if there is one."""
        for count, move in enumerate(moves or (), 1):
            if not self._driver.may_take(move):
                break
            if moves and self._driver.match(self._space.task.apply(*move)) is not None:
                return moves[:count]
        return None

    def _run_on(self, state: bytes, line: list[Leg]) -> Target:
        """Add the legs that the controller takes from this state, and tell where they end."""
        target = self._driver.match(state)
        assert target is not None
        for _ in range(RUN_ON):
            if not isinstance(target, Node) or not satisfies(state, target.condition):
                break
            after = self._space.task.apply(state, target.action, target.intended)
            follower = target.targets[target.intended]
            if follower is None or not satisfies(after, follower.condition):
                break
            line.append(self._legs.of(target.action)[target.intended])
            state, target = after, follower
        return target
