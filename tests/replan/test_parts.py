"""The facts that the replanner's proofs rest on, each checked by enumeration."""

from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st

from planner import Limits, parse_pddl
from planner.factored.ground import holds, literal_in
from planner.factored.matching import ConditionIndex
from planner.model.criteria import STRONG_CYCLIC
from planner.replan.regression import Regression
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.replan.weak.landmarks import Landmarks
from planner.replan.weak.mutexes import Mutexes
from tests.support.random_worlds import random_world


def reachable(task, allowed=lambda state: True):
    states = [task.initial]
    for state in states:
        for action in task.actions(state):
            states += [x for x in task.results(state, action) if x not in states and allowed(x)]
    return states


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sets(st.integers(0, 31), max_size=3), st.booleans()), max_size=90),
    st.lists(st.binary(min_size=2, max_size=2), min_size=1),
)
def test_the_index_finds_the_first_live_condition_that_holds(entries, states):
    index = ConditionIndex()
    live = {index.add(condition): condition for condition, _ in entries}
    for number, (_, retired) in enumerate(entries):
        if retired:
            index.retire(number)
            del live[number]
    for state in states:
        matches = (n for n, condition in live.items() if all(holds(state, x) for x in condition))
        assert index.first_match(state) == next(matches, -1)


def test_no_reachable_state_has_two_exclusive_facts():
    found = 0
    for seed in range(30):
        task = parse_pddl(*random_world(seed))
        mutexes, states = Mutexes(task, Limits()), reachable(task)
        positives = list(range(0, 2 * task.ground.basic_count, 2))
        for literal in positives:
            for other in mutexes.excluded_by((literal,), positives):
                found += 1
                assert not any(holds(s, literal) and holds(s, other) for s in states), seed
    assert found > 100


def test_a_regressed_condition_is_enough_in_every_state_that_meets_it():
    generalised = 0
    for seed in range(12):
        task = parse_pddl(*random_world(seed))
        regression, states = Regression(task.ground), reachable(task)
        for state in states[:5]:
            for action in task.actions(state):
                for number, outcome in enumerate(action.outcomes):
                    successor = task.apply(state, action, number)
                    after = {literal_in(successor, f) for f in range(0, task.ground.basic_count, 3)}
                    before = regression.before(after, outcome, state)
                    assert all(holds(state, literal) for literal in before)
                    for other in states:
                        if other != state and all(holds(other, literal) for literal in before):
                            generalised += 1
                            result = task.apply(other, action, number)
                            assert all(holds(result, literal) for literal in after), seed
    assert generalised > 100


def test_no_path_to_the_goal_avoids_a_landmark():
    found = 0
    for seed in range(60):
        task = parse_pddl(*random_world(seed))
        space = SearchSpace(task, STRONG_CYCLIC, Limits(), Techniques(), 0)
        if space.is_dead(task.initial):
            continue
        landmarks = Landmarks(space, task.initial)
        to_come = landmarks.left(landmarks.all, task.initial)
        for literal, is_to_come in zip(landmarks.literals, to_come, strict=True):
            if is_to_come:
                found += 1
                avoiding = reachable(task, partial(holds, literal=literal ^ 1))
                assert not any(map(task.is_goal, avoiding)), seed
    assert found > 50
