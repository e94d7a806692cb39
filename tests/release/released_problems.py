"""The problems behind the plan files in files/, with the options that solved them."""

import enum
from dataclasses import dataclass
from pathlib import Path

from domains import ErraticVacuum, Nim, SlipperyGrid, SlipperyVacuum
from planner import BeliefProblem, Model, Outcome, Problem, as_problem, load_pddl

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


def slippery_sensing():
    world = SlipperyVacuum()
    return BeliefProblem(world, initial={1, 3}, percept=world.local_percept)


def courier(can_charge=True):
    model = Model("courier")
    at = model.variable("at", ["dock", "shelf"], initial="dock")
    battery = model.variable("battery", range(4), initial=2)
    loaded = model.variable("loaded", [False, True], initial=False)
    ways = {
        "arrived": Outcome({at: "shelf", battery: battery - 1}, chance=0.9),
        "blocked": Outcome({battery: battery - 1}, cost=5),
    }
    model.action("drive", when=[at == "dock", battery >= 1], cost=2, outcomes=ways)
    model.action("load", when=at == "shelf", effect={loaded: True})
    if can_charge:
        model.action("charge", when=at == "dock", effect={battery: 3})
    return model.task(goal=loaded)


BEST_EFFORT = {"guarantee": "best-effort"}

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
    "0.2.0/bridge": (lambda: SlipperyGrid("#O# S~G", slip=0.2), BEST_EFFORT),
    "0.2.0/cheapest": (SlipperyVacuum, {"objective": "expected-cost"}),
    "0.2.0/ford": (pddl("0.2.0/ford"), BEST_EFFORT),
    "0.2.0/printer": (pddl("0.2.0/printer"), {}),
    "0.2.0/beliefs": (sensing, {}),
    "0.2.0/percepts": (slippery_sensing, {"guarantee": "strong-cyclic"}),
    "0.2.0/courier-rules": (courier, {}),
    "0.2.0/courier-explicit": (courier, {"objective": "expected-cost"}),
    "0.2.0/courier-risky": (lambda: courier(can_charge=False), BEST_EFFORT),
}
