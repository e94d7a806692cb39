"""Beliefs that are proved to have no plan. Any superset of one has none either."""

from math import inf

from planner.factored.formulas import fact_of, negation
from planner.factored.ground import GroundAction, literals_of
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.nogoods import NogoodFinder
from planner.sensing.encoding import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.support.bdds import Bdd
from planner.support.limits import Limits


class DeadBeliefs:
    def __init__(self, task: HiddenTask, exploration: Exploration, limits: Limits) -> None:
        self._task, self._exploration, self._limits = task, exploration, limits
        self._beliefs: dict[int, list[Bdd]] = {}  # by their certain facts
        self._cubes: list[tuple[int, Bdd]] = []  # of states without a plan even if all were seen

    def __bool__(self) -> bool:
        return bool(self._beliefs or self._cubes)

    def __contains__(self, belief: Belief) -> bool:
        certain, bdd = belief.certain, belief.bdd
        return any(dead <= bdd for dead in self._beliefs.get(certain, ())) or any(
            not needed & ~certain and cube.meets(bdd) for needed, cube in self._cubes
        )

    def add(self, belief: Belief) -> None:
        self._beliefs.setdefault(belief.certain, []).append(belief.bdd)

    def learn(self, state: bytes) -> bool:
        """If the state is a relaxed dead end, learn a nogood from it and return True."""
        exploration, encoding = self._exploration, self._task.encoding
        if exploration.explore(state, (exploration.graph.goal,)) < inf:
            return False
        finder = NogoodFinder(exploration)
        dead = {negation(literal) for literal in finder.clause(finder.unreached(state))}
        uncertain = [literal for literal in dead if fact_of(literal) in encoding.variable]
        self._cubes.append((mask_of(dead) & encoding.certain_mask, encoding.holds(uncertain, 0)))
        for action in self._task.ground.actions:
            if len(action.outcomes) > 1:
                self._limits.check()
                self._forbid(action, dead)
        return True

    def _forbid(self, action: GroundAction, dead: set[int]) -> None:
        """From now on, a relaxed plan may take the action only where it runs no such risk."""
        for outcome in action.outcomes:
            made = set(literals_of(outcome))
            after = made.union([x for x in action.precondition if negation(x) not in made])
            if (
                dead & made
                and not outcome.conditional
                and not any(negation(x) in dead for x in after)
            ):
                self._exploration.require(
                    action.index, tuple(sorted([negation(x) for x in dead - after]))
                )
