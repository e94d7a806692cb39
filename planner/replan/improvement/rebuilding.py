"""Builds a controller anew around a main plan, and improves each plan for a recovery."""

from itertools import islice
from math import inf, sqrt

from planner.factored.transitions import satisfies
from planner.replan.controller import RuleNode, SolvedIndex, Target
from planner.replan.cyclic import CyclicSearch
from planner.replan.improvement import tuning
from planner.replan.improvement.determinisation import Operator, price_of
from planner.replan.improvement.evaluation import EvaluatedController
from planner.replan.improvement.neighbourhood import ROUNDING, NeighbourhoodSearch
from planner.replan.space import WeakStep
from planner.replan.strong import StrongSearch
from planner.replan.weak.planner import Pausing, Restart, WeakPlanner


class RebuildingPlanner(WeakPlanner):
    """A weak planner that reuses the recoveries of the `old` controller, and improves each plan."""

    def __init__(self, neighbourhood: NeighbourhoodSearch, old: EvaluatedController) -> None:
        space = neighbourhood.dead_ends.space
        super().__init__(space, neighbourhood.dead_ends)
        self._neighbourhood, self._effort, self._old = neighbourhood, neighbourhood.effort, old
        self._determinisation = neighbourhood.determinisation
        builder = CyclicSearch if space.criterion.retries else StrongSearch
        self._builder = builder(space, SolvedIndex(space), self)
        self._chances: dict[bytes, float] = {}  # of coming to a state, roughly
        self._generated = space.limits.generated
        self.allowance = inf

    def run(self, main: list[WeakStep] | None, most_work: float) -> Target | None:
        """The new root; None if that takes more work than this, neighbourhood search aside.

        Without a `main` plan, it looks for one.
        """
        self._main, self._work_left = main, most_work
        # Any one dear recovery sets the worst case, so a strong plan that is new keeps none.
        self._mends = main is not None or self._space.criterion.retries or not self._old.branchings
        search = self._builder.run()
        try:
            while True:
                next(search)
                self._count_work()
        except StopIteration as end:
            root: Target | None = end.value
            return root
        except Restart:
            return None

    def _count_work(self, steps: int = 0) -> None:
        generated = self._space.limits.generated
        work = self._effort.state_work * (generated - self._generated) + tuning.NODE_WORK * steps
        self._effort.spend(work)
        self._generated, self._work_left = generated, self._work_left - work
        if self._work_left < 0:
            raise Restart

    def find(
        self, state: bytes, cause: WeakStep | None, rejoin: Target | None
    ) -> Pausing[list[WeakStep] | None]:
        chance, steps = 1.0, None
        if cause is None:
            steps, self._main = self._main, None
        else:
            chance = self._chances.get(cause[0], 0.0) * cause[1].outcomes[cause[2]].chance
        if not steps:
            steps = self._as_before(state) if cause and self._mends else None
            # A strong plan rejoins by sure steps alone, whatever they cost.
            steps = steps or (
                yield from super().find(state, cause, rejoin if self._mends else None)
            )
            self._count_work(1)
            if steps is None:
                return None
            if not self._mends:
                steps = self._one_thing_at_a_time(steps)
            elif self._effort.left() > 0:
                steps = self._improved(steps, chance) or steps
                self._generated = self._space.limits.generated
        self._count_work(len(steps))
        self._chances.update(dict.fromkeys([step[0] for step in steps], chance))
        return steps

    def _one_thing_at_a_time(self, steps: list[WeakStep]) -> list[WeakStep]:
        """The same moves, but where it can be, each is followed by one that it has made possible.

        The less is half done when something goes wrong, the more recoveries can share their rules.
        """
        end = self._space.task.apply(*steps[-1])
        states, order = [*[step[0] for step in steps], end], list(steps)
        for place in range(1, len(order)):
            for later in range(place, min(place + tuning.FARTHEST_MOVED, len(order))):
                needs = order[later][1].precondition
                if satisfies(states[place], needs) and not satisfies(states[place - 1], needs):
                    moved = self._from(states[place], [order[later], *order[place:later]])
                    if moved and self._space.task.apply(*moved[-1]) == states[later + 1]:
                        order[place : later + 1] = moved
                        states[place : later + 1] = [step[0] for step in moved]
                    break
        return (self._until_matched(order) if len(set(states)) == len(states) else None) or steps

    def _from(self, state: bytes, moves: list[WeakStep]) -> list[WeakStep] | None:
        """These moves as steps from this state; None if one of them does not apply."""
        steps = []
        for _, action, outcome in moves:
            if not satisfies(state, action.precondition):
                return None
            if self.dead_ends.forbids(state, action.index):
                return None
            steps.append((state, action, outcome))
            state = self._space.task.apply(state, action, outcome)
        self._effort.spend(2 * len(moves))
        return steps

    def _as_before(self, state: bytes) -> list[WeakStep] | None:
        """The old controller's steps from this state, if they soon reach the new one."""
        run = islice(self._old.run_from(state), tuning.LONGEST_RECOVERY)
        plan = self._determinisation.plan(run)
        return self._until_matched(self._neighbourhood.subproblem(state, ()).steps(plan))

    def _improved(self, steps: list[WeakStep], chance: float) -> list[WeakStep] | None:
        plan = self._determinisation.plan([step[1:] for step in steps])
        stake = chance * price_of(plan) / self._old.cost
        end = self._run_on(self._space.task.apply(*steps[-1]), plan)
        subproblem = self._neighbourhood.subproblem(steps[0][0], tuple(end.condition), end.ranges)
        stake *= 1 + self._effort.left() / tuning.AMPLE_WORK
        patience, worth = 1 + tuning.RECOVERY_PATIENCE * sqrt(stake), chance / self._old.cost
        *_, better = self._neighbourhood.improved(subproblem, plan, patience, worth)
        if price_of(better) >= price_of(plan) * (1 - ROUNDING):
            return None
        return self._until_matched(subproblem.steps(better))

    def _until_matched(self, steps: list[WeakStep] | None) -> list[WeakStep] | None:
        """The steps up to the first state that the new controller covers, if there is one."""
        for count, step in enumerate(steps or (), 1):
            if not self._builder.may_take(step):
                break
            if steps and self._builder.match(self._space.task.apply(*step)) is not None:
                return steps[:count]
        return None

    def _run_on(self, state: bytes, plan: list[Operator]) -> Target:
        """Extend the plan by the controller's next steps from this state, and give their target."""
        target, meets = self._builder.match(state), self._space.regression.meets
        assert target is not None
        for _ in range(tuning.RUN_ON):
            if not isinstance(target, RuleNode) or not meets(state, target):
                break
            after = self._space.task.apply(state, target.action, target.intended)
            follower = target.targets[target.intended]
            if follower is None or not meets(after, follower):
                break
            plan.append(self._determinisation.of(target.action)[target.intended])
            state, target = after, follower
        return target
