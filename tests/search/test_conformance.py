import itertools
import math

import pytest

from planner import ModelError, Problem, check_problem, solve
from tests.support.random_problems import Table, random_problem


class Walk(Problem):
    initial = (0, 0)

    def actions(self, state):
        return ["east"]

    def results(self, state, action):
        return [(state[0] + 1, state[1])]

    def is_goal(self, state):
        return state == (3, 0)


def altered(**methods):
    return type("Altered", (Walk,), methods)()


PLACE = r"action 'east' in state \(0, 0\)"
FAULTS = [
    ({"initial": [0, 0]}, r"initial state \[0, 0\] is not hashable; use a tuple"),
    ({"results": lambda *_: [[1, 0]]}, rf"unhashable state \[1, 0\] for {PLACE}.*tuple"),
    ({"results": lambda *_: []}, rf"no outcome for {PLACE}; return at least one"),
    ({"results": lambda *_: iter(())}, rf"no outcome for {PLACE}"),
    ({"results": lambda *_: None}, rf"returned None for {PLACE}"),
    ({"results": lambda *_: 7}, rf"{PLACE}.*return \[7\]"),
    ({"results": lambda *_: "goal"}, rf"{PLACE}.*return \['goal'\]"),
    ({"results": lambda _, s, a: (s[0] + 1, s[1])}, rf"{PLACE}.*return \[\(1, 0\)\]"),
    (
        {"initial": ((0, 0), (1, 1)), "results": lambda _, s, a: ((s[0][0] + 1, 0), s[1])},
        r"return \[\(\(1, 0\), \(1, 1\)\)\]",
    ),
    (
        {"initial": frozenset("a"), "results": lambda _, s, a: s | {"b"}},
        r"return \[frozenset\(\{'a', 'b'\}\)\]",
    ),
    ({"actions": lambda *_: None}, r"actions\(\) returned None in state \(0, 0\)"),
    ({"actions": lambda *_: "east"}, "not a collection of actions"),
    ({"cost": lambda *_: -1}, rf"-1 for {PLACE} with outcome \(1, 0\), which is negative"),
    ({"cost": lambda *_: math.nan}, rf"nan for {PLACE}.*return a finite number"),
    ({"cost": lambda *_: math.inf}, rf"inf for {PLACE}"),
    ({"cost": lambda *_: 10**400}, "too large"),
    ({"cost": lambda *_: "1"}, rf"'1' for {PLACE}"),
    ({"heuristic": lambda *_: math.nan}, r"heuristic returned nan in state \(0, 0\)"),
    ({"heuristic": lambda *_: None}, "heuristic returned None"),
]


@pytest.mark.parametrize("check", [check_problem, solve])
@pytest.mark.parametrize(("methods", "message"), FAULTS)
def test_faults_are_named_with_their_place_and_mend(check, methods, message):
    with pytest.raises(ModelError, match=message):
        check(altered(**methods))


def test_a_tuple_of_states_is_not_mistaken_for_one_state():
    problem = altered(
        initial=("a", "b"), results=lambda *_: ("won", "drew"), is_goal=lambda _, s: s != ("a", "b")
    )
    assert solve(problem).plan.depth == 1
    assert check_problem(problem) == (3, True)


@pytest.mark.parametrize(
    ("heuristic", "message"),
    [
        (lambda _, s: 2 * (3 - s[0]), r"gives 6 in state \(0, 0\).*'east'.*return at most 3"),
        (lambda _, s: s == (3, 0), "return 0 at a goal"),
    ],
)
def test_an_overestimate_is_reported(heuristic, message):
    with pytest.raises(ModelError, match=message):
        check_problem(altered(heuristic=heuristic))


def test_an_infinite_estimate_must_allow_for_retries():
    moves = {0: {"try": {1: 1, 2: 1}}, 1: {"back": {0: 1}}}
    assert check_problem(Table(moves, [2], estimates={1: 1e6})).complete
    with pytest.raises(ModelError, match="inf in state 1, where a strong-cyclic plan starts"):
        check_problem(Table(moves, [2], estimates={1: math.inf}))


@pytest.mark.parametrize("check", [check_problem, solve])
def test_sampling_an_outcome_is_reported(check):
    counter = itertools.count(1)
    problem = altered(results=lambda *_: [(next(counter), 0)])
    with pytest.raises(ModelError, match="sampl"):
        check(problem)


def test_sound_problems_pass():
    for seed in range(150):
        assert check_problem(random_problem(seed)).complete
        assert check_problem(random_problem(seed), max_states=3).states <= 3


def test_an_infinite_problem_is_checked_in_part():
    assert check_problem(altered(is_goal=lambda *_: False), max_states=50) == (50, False)
