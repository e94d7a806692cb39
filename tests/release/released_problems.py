"""The problems behind the plan files in files/, with the options that solved them."""

import enum
from dataclasses import dataclass
from pathlib import Path

from domains import ErraticVacuum, Nim, SlipperyVacuum
from planner import BeliefProblem, Problem, as_problem, load_pddl

FILES = Path(__file__).with_name("files")


class Dock:
    Gear = enum.Enum("Gear", "AHEAD ASTERN", qualname="Dock.Gear")


@dataclass(frozen=True)
class Berth:
    place: int
    lines: frozenset


class Mooring(Problem):
    """States are dataclasses, and actions are members of a nested enum."""

    initial = Berth(0, frozenset())

    def actions(self, state):
        return list(Dock.Gear)

    def results(self, state, action):
        if action is Dock.Gear.ASTERN:
            return [self.initial]
        return [Berth(state.place + 1, state.lines | {line}) for line in ("bow", "stern")]

    def is_goal(self, state):
        return state.place == 2

    def cost(self, state, action, outcome):
        return 1.5


def pddl(name):
    return lambda: load_pddl(FILES / name / "domain.pddl", FILES / name / "problem.pddl")


def sensing():
    world = ErraticVacuum()
    return BeliefProblem(world, percept=lambda state: world.is_goal(state))


PLANS = {
    "vacuum": (ErraticVacuum, {}),
    "slippery": (SlipperyVacuum, {"guarantee": "strong-cyclic"}),
    "mooring": (Mooring, {}),
    "sensing": (sensing, {}),
    "nim": (lambda: as_problem(Nim((1, 2, 4))), {}),
    "robot-rules": (pddl("robot"), {}),
    "robot-explicit": (pddl("robot"), {"strategy": "greedy"}),
    "derived": (pddl("derived"), {}),
    "namesakes": (pddl("namesakes"), {"guarantee": "strong"}),
}
