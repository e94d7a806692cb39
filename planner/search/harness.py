"""What every search on the explored graph does before and after: set up, report, clear away."""

import gc
from collections.abc import Callable, Sequence
from time import monotonic, sleep
from typing import Any

from planner.model import contract
from planner.model.guided import unguided
from planner.model.problem import Guarantee
from planner.plans.plan import Plan
from planner.search.graph import Graph
from planner.search.result import Result, Status
from planner.support.errors import LimitReached
from planner.support.vectors import Ints

_RELEASE_SECONDS = 0.2
_RELEASE_BATCH = 5000
_NEVER = 2**30


def run_search(
    graph: Graph, search: Callable[[], Ints], objective: str | None = None
) -> Result[Any, Any]:
    """Start the graph, call `search`, and make the result, whether or not a limit is reached.

    `search` returns the connector that the plan takes at each node, with -1 at the root if it has
    proved that there is no plan. With an `objective`, that plan must be optimal. The graph is
    spent afterwards.
    """
    guarantee = Guarantee.STRONG_CYCLIC if graph.cyclic else Guarantee.STRONG
    plan = limit = None
    # A full collection reads every state, which would stall a large search past its time limit.
    thresholds = gc.get_threshold()
    if thresholds[2] != _NEVER:  # otherwise another search has done this, and will undo it
        gc.set_threshold(*thresholds[:2], _NEVER)
    try:
        try:
            graph.start()
            choice = Ints(1, -1) if graph.is_decided(0) else search()
            if graph.is_goal(0) or choice.data[0] >= 0:
                plan = _extract_plan(graph, guarantee, choice)
        except LimitReached as reached:
            limit = reached.limit
        except MemoryError:
            limit = "memory"
        solved = plan is not None
        return Result(
            Status.SOLVED if solved else Status.LIMIT if limit else Status.UNSOLVABLE,
            guarantee,
            plan,
            graph.limits.stats(),
            optimal=solved and objective is not None,
            objective=objective,
            limit=limit,
            graph=_explored(graph, plan) if graph.limits.keep_graph and graph.states else None,
        )
    finally:
        _release(graph, thresholds)


def _extract_plan(graph: Graph, guarantee: Guarantee, choice: Ints) -> Plan[Any, Any]:
    def policy(state: Any) -> Any:
        node = graph.numbers.get(state, choice.size)
        if node >= choice.size or choice.data[node] < 0:
            raise contract.unrepeatable(state)
        return graph.actions[choice.data[node]]

    return Plan.from_policy(unguided(graph.problem), guarantee, policy, graph.limits)


class _Connectors(Sequence[Any]):
    """By node, its (action, outcomes) pairs, or None; made on demand, as graphs can be huge."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __len__(self) -> int:
        return len(self._graph.states)

    def __getitem__(self, index: Any) -> Any:
        graph, node = self._graph, range(len(self))[index]
        if isinstance(node, range):
            return [self[each] for each in node]
        if graph.last.data[node] < 0:
            return None
        edges = graph.edges.data
        return [
            (graph.actions[each], list(graph.target.data[edges[each] : edges[each + 1]]))
            for each in range(graph.first.data[node], graph.last.data[node])
        ]


def _explored(graph: Graph, plan: Plan[Any, Any] | None) -> Any:
    from planner.plans.views.explored import ExploredGraph

    goals = set(graph.goals.data[: graph.goals.size])
    return ExploredGraph(unguided(graph.problem), graph.states, _Connectors(graph), goals, plan)


def _release(graph: Graph, thresholds: tuple[int, int, int]) -> None:
    """Free the states. Millions take seconds, so what is left after a moment goes to a thread."""
    kept = graph.limits.keep_graph

    def free_some() -> bool:
        for _ in range(min(_RELEASE_BATCH, len(graph.numbers))):
            graph.numbers.popitem()
        if not kept:
            del graph.states[-_RELEASE_BATCH:], graph.actions[-_RELEASE_BATCH:]
        return bool(graph.numbers or (not kept and (graph.states or graph.actions)))

    def resume_collections() -> None:
        if thresholds[2] != _NEVER:
            gc.set_threshold(*thresholds)

    def free_rest() -> None:
        while free_some():
            sleep(0)
        resume_collections()

    stop, thread = monotonic() + _RELEASE_SECONDS, None
    try:
        while thread is None and free_some():
            if monotonic() > stop:
                import atexit
                from threading import Thread

                # If the process ends first, its last collections must not read what is left.
                atexit.unregister(gc.freeze)
                atexit.register(gc.freeze)
                thread = Thread(target=free_rest, name="planner-release", daemon=True)
                thread.start()
    finally:
        if thread is None:
            resume_collections()
