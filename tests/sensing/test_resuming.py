"""A change in mid-run keeps what the agent knows, whatever form :init gave it."""

import pytest

from planner import Executor, parse_pddl, solve

DOMAIN = """(define (domain d) (:predicates (a) (b) (c) (ready) (done) (extra))
  (:action prepare :effect (ready))
  (:action look :precondition (ready) :observe (a))
  (:action by-a :precondition (and (ready) (a)) :effect (done))
  (:action by-b :precondition (and (ready) (b) (c)) :effect (done))
  (:action more :precondition (done) :effect (extra)))"""


@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
@pytest.mark.parametrize("init", ["(or (a) (and (b) (c)))", "(or (a) (b)) (oneof (a) (c))"])
def test_what_ties_hidden_facts_together_outlasts_a_new_goal(init):
    problem = f"(define (problem p) (:domain d) (:init {init}) (:goal (done)))"
    task = parse_pddl(DOMAIN, problem)
    agent = Executor(solve(task).plan, replan=solve)
    assert agent.start() == "(prepare)"
    assert agent.observe() == "(look)"
    agent.update(task.replace(goal="(extra)"))
    actions = [agent.start()]
    while actions[-1] is not None:
        actions.append(agent.observe(set()))
    assert actions[-3:] == ["(by-b)", "(more)", None]
