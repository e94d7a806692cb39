"""Plans that were saved when each value of a variable was a fact."""

from pathlib import Path

import pytest

from planner import Executor, Model, WrongTask, load_plan, verify
from tests.modelling.stored_models import PLANS

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("name", PLANS)
def test_it_opens_with_its_task_and_acts_as_it_does_alone(name, tmp_path):
    task, path = PLANS[name][0](), STORED / f"{name}.json"
    plan, alone = load_plan(path, task), load_plan(path)
    verify(task, plan)
    plan.save(tmp_path / "again.json")
    states = [task.values(task.initial)]
    for state in states:
        if not task.is_goal(state):
            action = alone.action(state)
            assert action == plan.action(state) == Executor(tmp_path / "again.json").step(state)
            states += [after for after in task.results(state, action) if after not in states]
    assert len(states) > 2


def test_it_is_refused_for_another_model_of_the_same_name():
    model = Model("lift")
    floor, trips = model.variable("floor", range(0, 60, 10), 0), model.variable("trips", [0, 1], 0)
    model.variable("door", ["shut", "ajar", "open"], "shut")
    model.action("rise", floor < 50, {floor: floor + 10})
    with pytest.raises(WrongTask, match="another version"):
        load_plan(STORED / "lift-rules.json", model.task(trips == 1))
