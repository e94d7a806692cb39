"""A user's name never reads as a word of the plan's own."""

import pytest

from planner import BeliefProblem, Model, Problem, load_plan, solve

PLAIN = ["go", "Done", "if-then", "(1, 2)", "repeated", "item #3"]
ACTIONS = ["done", "give up", "repeat a", "if a:", "else:", "goto L1", "L1:", "a # b", " a", "a "]
ACTIONS += ["a until b", "until b", "elif", "#a"]
CONDITIONS = ["a or b", "a and b", "a # b", "a until b", " a", "a:", "true"]


class Fork(Problem):
    """The first action leads to one of two states, each with an action of its own."""

    initial = 0

    def __init__(self, first="go", states=(1, 2)):
        self.first, self.states = first, states

    def actions(self, state):
        return [self.first if state == 0 else "left" if state == self.states[0] else "right"]

    def results(self, state, action):
        return self.states if state == 0 else [-1]

    def is_goal(self, state):
        return state == -1


def lines(problem):
    return str(solve(problem).plan).splitlines()


@pytest.mark.parametrize("name", [*ACTIONS, "", *PLAIN])
def test_an_action_that_reads_like_a_line_of_the_program_is_quoted(name):
    assert lines(Fork(name))[0] == (name if name in PLAIN else f'"{name}"')


def test_a_quoted_name_is_not_taken_for_the_name_inside():
    assert lines(Fork('"done"'))[0] == r'"\"done\""'


@pytest.mark.parametrize("name", [*CONDITIONS, ""])
def test_a_state_or_a_label_that_reads_like_a_formula_is_quoted(name, tmp_path):
    labelled = Fork()
    labelled.describe_outcome = lambda state, action, outcome: name if outcome == 1 else "other"
    for problem, line in (
        (Fork(states=(name, 2)), f'if state "{name}":'),
        (labelled, f'if "{name}":'),
    ):
        plan = solve(problem).plan
        plan.save(tmp_path / "plan.json")
        assert str(plan).splitlines()[1] == line
        assert str(load_plan(tmp_path / "plan.json")) == str(plan)


def test_states_that_print_alike_go_by_their_keys():
    assert lines(Fork(states=("1", 1)))[1] == "if state '1':"
    assert lines(Fork(states=(1, "1")))[1] == "if state 1:"


@pytest.mark.parametrize("name", ["paid, 1 day late", *CONDITIONS])
def test_a_models_names_stay_whole(name):
    model = Model()
    stage = model.variable("stage", range(2), 0)
    ways = {name: {stage: 1}, "paid, but refused": {}}
    model.action("wait until noon", when=stage == 0, outcomes=ways)
    shown = f'"{name}"' if name in CONDITIONS else name
    assert lines(model.task(stage == 1)) == [f'repeat "wait until noon" until {shown}']


@pytest.mark.parametrize("name", ["a, b", "give up", "[a]", "a]", "if a", "L1: a", ""])
def test_the_textbooks_list_keeps_its_items_apart(name):
    text = solve(Fork(name, ("a or b", 2))).plan.to_text("textbook")
    assert text == f'["{name}", if State = "a or b" then [left] else [right]]'


def test_the_text_says_when_its_odds_are_assumed():
    given = Fork()
    given.chances = lambda state, action: [(1, 0.5), (2, 0.5)] if state == 0 else [(-1, 1)]
    assumed, stated = (str(solve(x, objective="expected-cost").plan) for x in (Fork(), given))
    assert assumed == f"# Outcomes without given chances are taken as equally likely.\n{stated}"
    assert lines(Fork())[0] == "go"


@pytest.mark.parametrize(("seen", "line"), [(("1", 1), "'1'"), (("a or b", "c"), '"a or b"')])
def test_percepts_are_told_apart(seen, line):
    problem = BeliefProblem(Fork(), [0], dict(zip((1, 2), seen, strict=True)).get)
    plan = solve(problem, guarantee="strong-cyclic").plan
    assert str(plan).splitlines()[1] == f"if percept {line}:"
    assert len(plan.to_list()[1]) == 2
