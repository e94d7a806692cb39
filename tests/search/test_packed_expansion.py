"""A task's states, listed in flat arrays, against the same task asked through its methods."""

import warnings
from contextlib import suppress

import pytest

from planner import LimitReached, Limits, ModelError, parse_pddl
from planner.dynamics import Dynamics
from planner.model.criteria import BEST_EFFORT, WORST_COST
from planner.search.graph import Graph
from planner.search.solver import Request
from planner.transforms.reductions import WithoutSpentFacts
from tests.support.random_numeric_pddl import random_numeric_task
from tests.support.random_pddl import random_choices, random_task


def listed(dynamics, criterion, limits=None):
    graph = Graph(Request(dynamics, criterion, limits or Limits()))
    graph.start()
    with suppress(LimitReached, ModelError):
        graph.expand_breadth_first(300)
    return graph


def shape(graph):
    actions = [a for node in range(graph.node_count) for a in graph.actions(node)]
    return list(graph.states), [(graph.problem_actions[a], graph.outcomes(a)) for a in actions]


def figures(graph):
    actions = [a for node in range(graph.node_count) for a in graph.actions(node)]
    edges = [e for a in actions for e in range(graph.first_outcome[a], graph.end_of_outcomes[a])]
    return [graph.cost(e) for e in edges] + [graph.chance[e] for e in edges if graph.average]


def tasks(make):
    for seed in range(60):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield parse_pddl(*make(seed)[:2])


@pytest.mark.parametrize("make", [random_task, random_choices, random_numeric_task])
def test_the_graph_is_that_of_the_tasks_own_methods(make):
    edges = 0
    for task in tasks(make):
        whole = Dynamics(task)
        cases = [(whole, WORST_COST), (whole, BEST_EFFORT)]
        if all(action.has_fixed_odds for action in task.ground.actions):
            cases.append((WithoutSpentFacts(whole, task, Limits()).transformed, BEST_EFFORT))
        for dynamics, criterion in cases:
            flat, asked = listed(dynamics, criterion), listed(dynamics.changed(), criterion)
            assert (type(flat.states) is list, type(asked.states) is list) == (False, True)
            assert shape(flat) == shape(asked)
            assert figures(flat) == pytest.approx(figures(asked), rel=1e-12)
            assert [*map(flat.node_of, asked.states)] == [*range(asked.node_count)]
            edges += flat.edge_count
    assert edges > 1000


def test_listing_goes_on_after_a_limit_in_the_middle_of_an_action():
    for task in tasks(random_task):
        whole = listed(Dynamics(task), BEST_EFFORT)
        if whole.edge_count < 300 and whole.node_count > 2:
            cut = listed(Dynamics(task), BEST_EFFORT, Limits(max_states=2))
            cut.limits = Limits()
            cut.expand_breadth_first()
            assert (shape(cut), figures(cut)) == (shape(whole), figures(whole))
