"""A search on the explored graph as a `Solver`, and what is done with its graph afterwards."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

from planner.dynamics import Kind
from planner.model import contract
from planner.model.criteria import WORST_DEPTH
from planner.plan import Plan
from planner.plans.policies.step_table import StepTable
from planner.plans.wording import brief_state
from planner.search import unfolding
from planner.search.graph import Graph, TurnOver
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Solver
from planner.support.process import holding_many_objects
from planner.support.vectors import NONE, IntColumn, RealColumn
from planner.transforms.transformation import Transformation

_RELEASE_BATCH = 5000


class Search(NamedTuple):
    """A graph that is yet to be started, and the search that grows it.

    `run` returns the action that the plan takes at each node, with NONE at the root if it has
    proved that there is no plan. If the graph's criterion has an objective, that plan is optimal.
    """

    graph: Graph
    run: Callable[[], IntColumn]


class GraphSolver(Solver):
    """Runs a search to its end, or until the graph has as many nodes as the turn allows."""

    def __init__(self, search: Search, transformation: Transformation | None = None) -> None:
        self.graph, self._run = search
        self._transformation = transformation or Transformation(self.graph.request.dynamics)

    def advance(self, work: float) -> Progress:
        graph = self.graph
        if is_new := not graph.node_count:
            graph.start()
        graph.most_nodes = work
        try:
            choice = graph.choice if is_new and graph.is_decided(graph.root) else self._run()
        except TurnOver:
            self.finished = graph.work > graph.most_work
            return NOTHING_NEW
        self.finished = True
        if choice[graph.root] == NONE and not graph.is_goal(graph.root):
            return UNSOLVABLE
        plan = self._plan(choice)
        if graph.request.criterion.objective is None:
            return Progress(lambda: plan)
        costs = unfolding.worst_costs(graph, choice)
        heuristic, value = graph.request.heuristic, costs[graph.root]
        exact = graph.request.criterion is WORST_DEPTH or graph.request.dynamics.has_exact_costs()
        if not exact or (heuristic is not None and not heuristic.admissible):
            return Progress(lambda: plan, value)
        return Progress(lambda: plan, value, value, overestimate=overestimate(graph, choice, costs))

    def _plan(self, choice: IntColumn) -> Plan[Any, Any]:
        graph = self.graph
        plan = plan_of(graph, choice, self._transformation)
        # `results` has now been asked twice, so one that draws at random is likely to show.
        if graph.request.dynamics.kind is Kind.PROBLEM:
            node = unfolding.changed_answer(graph, choice, plan.steps)
            if node != NONE:
                raise contract.unrepeatable(graph.states[node])
        return plan


def plan_of(graph: Graph, choice: IntColumn, transformation: Transformation) -> Plan[Any, Any]:
    """The plan that takes these choices: read off the graph, if that has all that a step tells."""
    dynamics, criterion = graph.request[:2]
    tells_all = graph.has_step_costs and (graph.average or dynamics.follows_ground_task())
    if not tells_all or transformation.transformed is not transformation.original:
        return transformation.lift(unfolding.choices_of(graph, choice), criterion, graph.limits)
    table = StepTable(graph.problem, unfolding.columns_of(graph, choice))
    objective = criterion.objective if graph.average else None
    return Plan(criterion.guarantee, table.aiming(criterion.guarantee, objective))


def overestimate(graph: Graph, choice: IntColumn, costs: RealColumn) -> str | None:
    """Where the plan, which has these costs, refutes the heuristic. None if it does not."""
    node = unfolding.overestimated(graph, choice, costs) if graph.request.heuristic else NONE
    if node == NONE:
        return None
    return (
        f"the heuristic overestimates: it gives {graph.estimates[node]:.6g} in the state "
        f"{brief_state(graph.problem, graph.states[node])}, from which the plan costs "
        f"{costs[node]:.6g}"
    )


def explored(graph: Graph, plan: Plan[Any, Any] | None) -> Any:
    """The graph as a result shows it, if that was asked for."""
    if not (graph.request.limits.keep_graph and graph.states):
        return None
    from planner.views.explored import ExploredGraph

    goals = [graph.goals.items[place] for place in range(graph.goals.size)]
    return ExploredGraph(graph.problem, graph.states[:], _Connectors(graph), goals, plan)


class _Connectors(Sequence[Any]):
    """By node, its (action, outcomes) pairs, or None; made on demand, as graphs can be huge."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __len__(self) -> int:
        return self._graph.node_count

    def __getitem__(self, index: Any) -> Any:
        graph, node = self._graph, range(len(self))[index]
        if isinstance(node, range):
            return [self[each] for each in node]
        if not graph.is_expanded(node):
            return None
        return [(graph.problem_actions[each], graph.outcomes(each)) for each in graph.actions(node)]


def spending(graph: Graph) -> AbstractContextManager[None]:
    """A block at whose end the graph lets go of its states, without stalling past a limit."""
    return holding_many_objects(partial(_free_some, graph))


def _free_some(graph: Graph) -> bool:
    """Let go of some states, and tell whether any are left."""
    if graph.request.limits.keep_graph:
        return False
    states = graph.states if isinstance(graph.states, list) else []  # packed ones are no objects
    del states[-_RELEASE_BATCH:], graph.problem_actions[-_RELEASE_BATCH:]
    return bool(states or graph.problem_actions)
