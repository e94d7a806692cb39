import dataclasses

import pytest

from domains import ErraticVacuum
from planner import Executor, Problem, StateNotCovered, UsageError, WrongTask, parse_pddl, solve
from tests.support.plans import TYRES_DOMAIN, TYRES_PROBLEM


@pytest.fixture(params=["bfs", None])
def saved(request, tmp_path):
    task = parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM)
    solve(task, strategy=request.param).plan.save(tmp_path / "plan.json")
    return tmp_path / "plan.json", task


@pytest.mark.parametrize("with_task", [True, False])
def test_facts_go_in_and_actions_come_out(saved, with_task):
    executor = Executor(saved[0], saved[1] if with_task else None)
    assert executor.step({"(at a)", "(spare b)", "(spare c)"}) == "(move a b)"
    assert executor.step(["(AT  b)", "(flat)", "(spare b)", "(spare c)"]) in {"(change b)"}
    assert executor.step({"(at d)"}) is None
    for facts in ({"(at e)"}, {"(at nowhere)"}, 7, "(at a)"):
        with pytest.raises(StateNotCovered):
            executor.step(facts)


def test_a_class_is_not_taken_for_its_problem(saved):
    with pytest.raises(UsageError, match="pass an instance"):
        Executor(saved[0], ErraticVacuum)


def test_replanning_a_task(saved):
    executor = Executor(*saved, replan=solve)
    assert executor.step({"(at e)"}).name == "(move e d)"
    assert executor.step({"(at a)", "(spare b)", "(spare c)"}).name == "(move a b)"
    assert executor.replans == 1
    with pytest.raises(StateNotCovered, match="unsolvable"):
        executor.step({"(at e)", "(flat)"})
    assert saved[1].atoms(saved[1].initial)[0] == "(at a)"


def test_replanning_a_frozen_problem_whose_start_is_a_property():
    @dataclasses.dataclass(frozen=True)
    class Countdown(Problem):
        initial = property(lambda self: 2)

        def actions(self, state):
            return [f"leave {state}"]

        def results(self, state, action):
            return [state - 1]

        def is_goal(self, state):
            return state == 0

    executor = Executor(solve(Countdown()).plan, replan=solve)
    assert [executor.step(state) for state in (2, 4, 3, 0)] == [
        "leave 2",
        "leave 4",
        "leave 3",
        None,
    ]
    assert executor.replans == 1


def test_what_cannot_work_is_refused_at_once(saved):
    with pytest.raises(WrongTask):
        Executor(solve(ErraticVacuum()).plan, ErraticVacuum(3))
    with pytest.raises(UsageError, match="needs the problem"):
        Executor(saved[0], replan=solve)
    with pytest.raises(UsageError, match="replan=solve"):
        Executor(*saved, replan=True)
