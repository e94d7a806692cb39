"""The odds of a controller for a PDDL task, over sets of true states that are equally likely.

All starts are equally likely. A step keeps that true of a set, unless it takes two of its states to
one. So the set is first cut by each condition, and by the old value of each fact that may change.
"""

from typing import Any

from planner.checking.symbolic import SymbolicCheck
from planner.factored.ground import GroundAction, Outcome, literals_of
from planner.model.hidden import HiddenProblem
from planner.plans.policies.steps import GOAL
from planner.support.bdds import Bdd
from planner.support.errors import LimitReached
from planner.support.limits import Limits

SETS_PER_NODE, MORE_SETS = 10, 2000  # past this, listing or sampling the states is quicker


class SetOdds:
    """The steps between pairs of a node and a set. `LimitReached` where this method cannot tell."""

    def __init__(self, problem: HiddenProblem[Any, Any], controller: Any, limits: Limits) -> None:
        self._check, self._nodes = SymbolicCheck(problem, controller, limits), controller.nodes
        self._sets, self._goal = self._check.sets, problem.ground.goal
        self._only_looks = problem.only_looks
        self._room = MORE_SETS + SETS_PER_NODE * len(self._nodes)
        self.start = (0 if self._nodes else GOAL, self._sets.initial)

    def is_goal(self, pair: tuple[int, Bdd]) -> bool:
        return pair[0] == GOAL and self._sets.where(self._goal, pair[1]) == pair[1]

    def after(self, node: int, states: Bdd) -> list[tuple[tuple[int, Bdd], float, float]]:
        """Each pair that may follow, with its chance and its cost."""
        action = None if node == GOAL else self._nodes[node].action
        if (
            not isinstance(action, GroundAction)
            or not action.has_fixed_odds
            or self._sets.where(action.precondition, states) != states
        ):
            raise LimitReached("states")  # the other methods find what is wrong, if anything
        found = []
        for outcome in action.outcomes:
            for piece in self._pieces(states, outcome):
                cost = outcome.cost_on_average
                cost += sum(self._check.extra_costs(outcome, piece))
                after = left = self._sets.after(piece, outcome)
                for target, part in self._check.parts(node, after):
                    left -= part
                    chance = outcome.chance * (part.count() / states.count())
                    if not chance:
                        raise LimitReached("states")
                    found.append(((target, part), chance, 0 if self._only_looks(action) else cost))
                if left:
                    raise LimitReached("states")
        return found

    def _pieces(self, states: Bdd, outcome: Outcome) -> list[Bdd]:
        pieces = [states]
        cuts = [effect.condition for effect in outcome.conditional]
        cuts += [(x,) for change in outcome.conditional for x in literals_of(change)]
        cuts += [(x,) for x in literals_of(outcome)]
        for condition in cuts:
            inside = [self._sets.where(condition, piece) for piece in pieces]
            outside = [piece - part for piece, part in zip(pieces, inside, strict=True)]
            if len(pieces := [part for part in inside + outside if part]) > self._room:
                break
        self._room -= len(pieces)
        if self._room < 0:
            raise LimitReached("states")
        return pieces
