import warnings

import pytest

up = pytest.importorskip("unified_planning.shortcuts")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def engine():
    environment = up.get_environment()
    environment.credits_stream = None
    environment.factory.add_engine("andor", "planner.unified", "Engine")
    return lambda **params: up.OneshotPlanner(name="andor", params=params)


@pytest.fixture(scope="module")
def examples():
    from unified_planning.test.examples import get_example_problems

    return get_example_problems()


@pytest.mark.parametrize("params", [{}, {"strategy": "astar"}], ids=str)
def test_it_solves_every_example_that_it_claims(engine, examples, params):
    solved = 0
    for name, case in examples.items():
        if engine().supports(case.problem.kind):
            result = engine(**params).solve(case.problem)
            assert (result.plan is not None) == case.solvable, (name, result.log_messages)
            with up.PlanValidator(name="sequential_plan_validator") as validator:
                verdict = validator.validate(case.problem, result.plan)
            assert verdict.status.name == "VALID", name
            if result.status.name == "SOLVED_OPTIMALLY" and case.optimum is not None:
                assert [*verdict.metric_evaluations.values()] == [case.optimum], name
            solved += 1
    assert solved >= 35


def test_the_other_statuses(engine, examples):
    problem = examples["robot_loader"].problem.clone()
    assert engine().solve(problem, timeout=0).status.name == "TIMEOUT"
    problem.add_goal(up.Not(problem.goals[0]))
    assert engine().solve(problem).status.name == "UNSOLVABLE_PROVEN"
    with warnings.catch_warnings(action="ignore"):
        assert engine().solve(examples["matchcellar"].problem).status.name == "UNSUPPORTED_PROBLEM"


def test_a_contingent_problem_gets_a_contingent_plan(engine):
    from unified_planning.model import ContingentProblem, SensingAction

    problem, peek = ContingentProblem("ring"), SensingAction("peek")
    red, green, found = [problem.add_fluent(name) for name in ("In Red", "green", "found")]
    problem.set_initial_value(found, False)
    problem.add_oneof_initial_constraint([red, green])
    peek.add_observed_fluent(red())
    for box in (red, green):
        action = up.InstantaneousAction(f"open {box.name}")
        action.add_precondition(box)
        action.add_effect(found, True)
        problem.add_action(action)
    problem.add_action(peek)
    problem.add_goal(found)
    result = engine().solve(problem)
    assert result.plan, result.log_messages
    root = result.plan.root_node
    assert root.action_instance.action == peek
    after = {
        seen[red()].is_true(): node.action_instance.action.name for seen, node in root.children
    }
    assert after == {True: "open In Red", False: "open green"}


def test_it_reads_what_the_library_read_from_contingent_pddl(engine):
    from unified_planning.io import PDDLReader

    problem = PDDLReader().parse_problem_string(
        """(define (domain boxes) (:requirements :typing :contingent) (:types box)
        (:predicates (in ?b - box) (found))
        (:action peek :parameters (?b - box) :observe (in ?b))
        (:action open :parameters (?b - box) :precondition (in ?b) :effect (found)))""",
        """(define (problem three) (:domain boxes) (:objects a b c - box)
        (:init (unknown (in a)) (oneof (in a) (in b) (in c))) (:goal (found)))""",
    )
    root = engine().solve(problem).plan.root_node
    for box in "abc":
        node = root
        while node.children:
            (node,) = [
                child
                for seen, child in node.children
                if all(
                    value.is_true() == (str(atom) == f"in({box})") for atom, value in seen.items()
                )
            ]
        assert str(node.action_instance) == f"open({box})"
