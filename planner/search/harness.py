"""What every search on the explored graph does before and after: set up, report, clear away."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from planner.model import contract
from planner.model.hidden import as_hidden
from planner.plans.plan import Plan
from planner.plans.wording import brief_state
from planner.search.graph import Graph
from planner.search.result import Result, Status
from planner.search.worst_case import overestimated
from planner.support.errors import LimitReached
from planner.support.process import holding_many_objects, interrupting
from planner.support.vectors import NONE

_RELEASE_BATCH = 5000


class Search(NamedTuple):
    """A graph that is yet to be started, and the search that grows it.

    `run` returns the action that the plan takes at each node, with NONE at the root if it has
    proved that there is no plan. With an `objective`, that plan must be optimal.
    """

    graph: Graph
    run: Callable[[], Sequence[int]]
    objective: str | None = None


def run_search(search: Search) -> Result[Any, Any]:
    """The result, whether or not a limit is reached. The graph is spent afterwards."""
    graph, plan, limit, fault = search.graph, None, None, None
    with holding_many_objects(partial(free_some, graph)):
        try:
            with interrupting(graph.limits):
                graph.start()
                choice = [NONE] if graph.is_decided(graph.root) else search.run()
                if graph.is_goal(graph.root) or choice[graph.root] != NONE:
                    plan = _extract_plan(graph, choice)
                    if search.objective == "cost" and graph.request.heuristic is not None:
                        fault = overestimate_text(graph, *overestimated(graph, choice))
        except LimitReached as reached:
            plan, limit = None, reached.limit
        except MemoryError:
            limit = "memory"
        solved = plan is not None
        return Result(
            Status.SOLVED if solved else Status.LIMIT if limit else Status.UNSOLVABLE,
            graph.request.criterion.guarantee,
            plan,
            graph.limits.stats(),
            optimal=solved and search.objective is not None and fault is None,
            objective=search.objective,
            limit=limit,
            graph=explored(graph, plan),
            overestimate=fault,
        )


def overestimate_text(graph: Graph, node: int, cost: float) -> str | None:
    """What is wrong with the estimate of a node from which a plan has this cost, if it is one."""
    if node == NONE:
        return None
    return (
        f"the heuristic overestimates: it gives {graph.estimates[node]:.6g} in the state "
        f"{brief_state(graph.problem, graph.states[node])}, from which the plan costs {cost:.6g}"
    )


def _extract_plan(graph: Graph, choice: Sequence[int]) -> Plan[Any, Any]:
    def policy(state: Any) -> Any:
        node = graph.numbers.get(state, len(choice))
        if node >= len(choice) or choice[node] == NONE:
            raise contract.unrepeatable(state)
        return graph.problem_actions[choice[node]]

    plan = Plan.from_policy(graph.problem, graph.request.criterion.guarantee, policy, graph.limits)
    if graph.request.task is None and as_hidden(graph.problem) is None:
        # `results` has been asked twice now, so one that draws at random is likely to show.
        for state, _, branches in plan.steps:
            outcomes = {graph.numbers.get(branch.outcome) for branch in branches}
            if outcomes != set(graph.outcomes(choice[graph.numbers[state]])):
                raise contract.unrepeatable(state)
    return plan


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


def explored(graph: Graph, plan: Plan[Any, Any] | None) -> Any:
    """The graph for the result, if that was asked for."""
    if not (graph.request.limits.keep_graph and graph.states):
        return None
    from planner.plans.views.explored import ExploredGraph

    goals = [graph.goals.items[place] for place in range(graph.goals.size)]
    return ExploredGraph(graph.problem, graph.states, _Connectors(graph), goals, plan)


def free_some(graph: Graph) -> bool:
    """Let go of some states, and tell whether any are left."""
    for _ in range(min(_RELEASE_BATCH, len(graph.numbers))):
        graph.numbers.popitem()
    if graph.request.limits.keep_graph:
        return bool(graph.numbers)
    del graph.states[-_RELEASE_BATCH:], graph.problem_actions[-_RELEASE_BATCH:]
    return bool(graph.numbers or graph.states or graph.problem_actions)
