"""The manual's tables of what works with which kind of problem are the code's, and are true."""

import re
from pathlib import Path

import pytest

from domains import ErraticVacuum
from planner import (
    BeliefProblem,
    Executor,
    Model,
    PlannerError,
    Task,
    UsageError,
    evaluate,
    load_plan,
    solve,
    verify,
)
from planner.dynamics import Dynamics, Kind
from planner.model.criteria import STRONG, STRONG_CYCLIC
from planner.portfolio.selection import STRATEGY_NAMES, TABLE
from tests.support.small_pddl import task

PAGE = (Path(__file__).parents[2] / "docs/strategies.md").read_text("utf-8")
CRITERIA = list(TABLE[Kind.TASK])


def parcel():
    model = Model()
    at = model.variable("at", ["depot", "van", "home"], "depot")
    model.action("ring", when=at == "depot", outcomes={"in": {at: "home"}, "out": {at: "van"}})
    model.action("locker", when=at == "van", effect={at: "home"})
    return model.task(at == "home")


class Cautious(Task):
    def actions(self, state):
        return super().actions(state)[:1]


def door():
    return task(
        """(:predicates (open) (in)) (:action look :observe (open))
        (:action walk :precondition (open) :effect (in))
        (:action ring :precondition (not (open)) :effect (in))""",
        init="(unknown (open))",
        goal="(in)",
    )


EXAMPLES = {
    Kind.PROBLEM: ErraticVacuum,
    Kind.TASK: parcel,
    Kind.VARIANT: lambda: Cautious(parcel().ground),
    Kind.BELIEFS: lambda: BeliefProblem(ErraticVacuum(), percept=lambda state: state),
    Kind.HIDDEN_TASK: door,
}
FEATURES = {
    "`verify`": verify,
    "`evaluate`": evaluate,
    "Text, pictures and the page": lambda _, plan: (str(plan), plan.to_dot(), plan.to_html()),
    "Plan files and `.py` exports": lambda problem, plan: (
        plan.save("plan.json"),
        plan.save("route.py"),
        verify(problem, load_plan("plan.json", problem)),
    ),
    "`Executor.start` and `observe`": lambda _, plan: Executor(plan).start(),
    "`Executor.update`": lambda problem, plan: Executor(plan).update(problem),
    "`replace`": lambda problem, _: problem.replace(),
    "`to_pddl`": lambda problem, _: problem.to_pddl(),
    "`ff`, `lmcut` and the other named heuristics": lambda problem, _: solve(
        problem, strategy="greedy", heuristic="ff"
    ),
}


def asking(criterion):
    if criterion in (STRONG, STRONG_CYCLIC) or criterion.name == "best-effort":
        return {"guarantee": criterion.name}
    return {"objective": criterion.objective}


def row_of_the_page(title):
    return re.search(rf"^\| {re.escape(title)} \|(.*)\|$", PAGE, re.MULTILINE)[1].split("|")


def cell(row):
    if row is None:
        return "no"
    names = [name for name in STRATEGY_NAMES if name in row.recipes and name != row.default]
    others = {7: "any other", 6: "any but `replan`"}.get(len(names))
    return ", ".join([f"**`{row.default}`**", *([others] if others else [f"`{x}`" for x in names])])


def test_each_example_is_of_its_kind():
    assert [Dynamics(make()).kind for make in EXAMPLES.values()] == list(Kind)


@pytest.mark.parametrize("criterion", CRITERIA, ids=lambda each: each.name)
def test_the_page_has_the_table_of_the_code(criterion):
    [(option, value)] = asking(criterion).items()
    shown = [text.strip() for text in row_of_the_page(f'`{option}="{value}"`')]
    assert shown == [cell(TABLE[kind].get(criterion)) for kind in Kind]


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("criterion", CRITERIA, ids=lambda each: each.name)
def test_what_the_table_lists_is_served_and_the_rest_is_refused(kind, criterion):
    row, values = TABLE[kind].get(criterion), set()
    for name in None, *STRATEGY_NAMES:
        problem, options = EXAMPLES[kind](), {"strategy": name, **asking(criterion)}
        if row is not None and name in (None, *row.recipes):
            result = solve(problem, **options)
            assert verify(problem, result.plan).guarantee == criterion.guarantee
            assert result.guarantee == criterion.guarantee
            if criterion.objective:
                assert (result.objective, result.optimal) == (criterion.objective, True)
                plan, mean = result.plan, result.bounds and round(result.bounds[1], 5)
                values.add(mean or (plan.depth if criterion.name == "depth" else plan.worst_cost))
        elif kind is Kind.VARIANT and name == "replan":
            with pytest.warns(UserWarning, match="runs in its place"):
                assert solve(problem, **options).status == "solved"
        else:
            with pytest.raises(UsageError):
                solve(problem, **options)
    assert len(values) == (row is not None and criterion.objective is not None)


@pytest.mark.parametrize("feature", FEATURES)
def test_the_page_says_which_features_each_kind_has(feature, tmp_path, monkeypatch):
    def works(problem):
        plan = solve(problem).plan
        try:
            FEATURES[feature](problem, plan)
        except (PlannerError, AttributeError):
            return "no"
        return "yes"

    monkeypatch.chdir(tmp_path)
    shown = [text.strip() for text in row_of_the_page(feature)]
    assert shown == [works(make()) for make in EXAMPLES.values()]
