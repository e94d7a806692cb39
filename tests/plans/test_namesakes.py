"""Different actions with one saved key."""

import enum
import json

import pytest

from planner import ModelError, Plan, Problem, load_plan, verify

pytestmark = pytest.mark.filterwarnings("ignore:different actions have the key")

ARM = enum.Enum("Move", "GO", qualname="Arm.Move").GO
BASE = enum.Enum("Move", "GO", qualname="Base.Move").GO
TWIN = enum.Enum("Move", "GO", qualname="Base.Move").GO


class Robot(Problem):
    initial = 0

    def __init__(self, prices):
        self.prices = prices

    def actions(self, state):
        return list(self.prices)

    def results(self, state, action):
        return [1]

    def is_goal(self, state):
        return state == 1

    def cost(self, state, action, outcome):
        return self.prices[action]


def saved(problem, action, folder):
    Plan.from_policy(problem, "strong", lambda state: action).save(folder / "plan.json")
    return folder / "plan.json"


@pytest.mark.parametrize(
    "prices", [{ARM: 1, BASE: 1}, {(ARM, 1): 1, (BASE, 1): 1}, {BASE: 5, TWIN: 1}]
)
def test_the_loaded_plan_takes_the_saved_action(prices, tmp_path):
    problem = Robot(prices)
    for action, price in prices.items():
        with pytest.warns(UserWarning, match="load this plan with its problem"):
            path = saved(problem, action, tmp_path)
        assert load_plan(path, problem).action(0) == action
        assert verify(problem, load_plan(path)).worst_cost == price
    assert json.loads(path.read_text())["version"] == 2  # version 1 would take the first


def test_actions_that_nothing_tells_apart_are_refused(tmp_path):
    with pytest.raises(ModelError, match=r"different actions have the key Move\.GO"):
        saved(Robot({BASE: 1, TWIN: 1}), TWIN, tmp_path)


def test_a_file_of_version_1_is_matched_by_its_costs_or_warned_of(tmp_path):
    path = saved(Robot({BASE: 1}), BASE, tmp_path)
    assert json.loads(path.read_text())["version"] == 1
    assert load_plan(path, Robot({ARM: 50, BASE: 1})).action(0) is BASE
    with pytest.warns(UserWarning, match="several actions fit"):
        load_plan(path, Robot({ARM: 1, BASE: 1}))
