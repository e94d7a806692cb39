"""The exact solver: it lists every state that can be reached, and then values them all at once."""

from array import array
from contextlib import suppress
from math import inf

from planner.model.criteria import WORST_DEPTH
from planner.search.graph import Graph, TurnOver
from planner.search.graph_solver import GraphSolver, Search
from planner.search.mdp.solver import HURRIED_TOLERANCE, OddsSolver
from planner.search.mdp.ties import break_ties
from planner.search.mdp.tips import optimistic_bounds, pessimistic_bounds
from planner.search.mdp.value_iteration import ValueIteration
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Request
from planner.search.unfolding import reached
from planner.search.worst_case import StrongValues
from planner.support.limits import Limits
from planner.support.vectors import NONE, IntColumn, RealColumn
from planner.transforms.transformation import Transformation

# Past this many edges the graph is in no cache, and to list and value one takes this work.
LARGE_GRAPH, LARGE_EDGE_WORK = 1_000_000, 80


class ExactSolver(OddsSolver):
    """Gives the best plan under a criterion that has an objective. It asks no heuristic.

    Its work is that of `Graph.work`. Once it is finished, `choice` and `values` are by node.
    """

    choice: IntColumn
    values: RealColumn

    def __init__(
        self,
        request: Request,
        transformation: Transformation | None = None,
        tolerance: float = 1e-6,
    ) -> None:
        transformation = transformation or Transformation(request.dynamics)
        request = request._replace(dynamics=transformation.transformed, heuristic=None)
        graph = Graph(request, unit_costs=request.criterion is WORST_DEPTH)
        super().__init__(graph, transformation, tolerance)
        self.layers = graph.layers  # the count of nodes after each breadth-first layer
        self.partial_tolerance = HURRIED_TOLERANCE  # of what is made of some of the states
        self._solving_work = 0.0
        self._bounds: ValueIteration | None = None  # of the whole graph

    @property
    def listed(self) -> int:
        """How many states have been expanded, or need not be."""
        return self.graph.listed

    @property
    def waiting(self) -> int:
        """How many states have been seen, but not yet listed."""
        return self.graph.node_count - self.listed

    def work(self) -> float:
        return self.graph.work + self._solving_work

    def advance(self, work: float) -> Progress:
        """List more states. The turn that lists the last one also solves."""
        graph = self.graph
        if not graph.node_count:
            graph.start()
        graph.edge_work = graph.expander.edge_work
        if graph.edge_count > LARGE_GRAPH:
            graph.edge_work = max(graph.edge_work, LARGE_EDGE_WORK)
        graph.most_work = graph.work + work
        try:
            with suppress(TurnOver):
                graph.expand_breadth_first()
        finally:
            graph.most_work = inf
        if self.waiting and not graph.dead[graph.root]:
            return NOTHING_NEW
        found = NOTHING_NEW if graph.dead[graph.root] else self._best(is_whole=True)
        self.finished = True
        return UNSOLVABLE if found.plan is None else found

    def conclude(self, limits: Limits) -> Progress:
        """The best plan within the states that are listed, if the turns have not given it."""
        graph = self.graph
        if self.finished or not graph.goals.size:
            return NOTHING_NEW
        own, graph.limits = graph.limits, limits
        try:
            return self._best(is_whole=False)._replace(bound=-inf)
        finally:
            graph.limits = own

    def lower_bound(self) -> float:
        """No plan is worth less, even if every state that waits is as good as a goal."""
        graph, criterion = self.graph, self.graph.request.criterion
        if not graph.node_count:
            return criterion.goal
        if graph.average:
            bounds = optimistic_bounds(graph, self.partial_tolerance)
            self._solving_work += bounds.work
            return bounds.lower[graph.root]
        if criterion is WORST_DEPTH or graph.request.dynamics.has_exact_costs():
            return StrongValues(graph, hopeful=True).update()
        return criterion.goal

    def _best(self, is_whole: bool) -> Progress:
        graph = self.graph
        if not graph.average:
            return self._best_at_worst()
        tolerance = self._precision() if is_whole else self.partial_tolerance
        bounds = pessimistic_bounds(graph, tolerance, hurried=not is_whole)
        self.choice, self.values = bounds.choice, bounds.upper
        self._solving_work += bounds.work
        self._bounds = bounds if is_whole else None
        if self.choice[graph.root] == NONE and not graph.is_goal(graph.root):
            return NOTHING_NEW
        lost = self._shorten() if graph.dead_end_value == inf else 0.0
        found = self._offer(bounds)
        return found._replace(value=found.value / (1 - lost), bound=bounds.lower[graph.root])

    def _shorten(self) -> float:
        """Break ties anew unless that adds steps, and give the share that it may cost."""
        graph, other = self.graph, array("i", bytes(self.choice))
        lost = break_ties(graph, other, self.values, min(self._tolerance, 1.0) / 8)
        if reached(graph, other).size > reached(graph, self.choice).size:
            return 0.0
        memoryview(self.choice)[:] = other
        return lost

    def _likeliest(self) -> ValueIteration:
        return self._bounds or super()._likeliest()

    def _best_at_worst(self) -> Progress:
        values = StrongValues(self.graph, hopeful=False)
        if values.update() == inf:
            return NOTHING_NEW
        self.choice, self.values = values.choice, values.value
        search = Search(self.graph, lambda: values.choice)
        return GraphSolver(search, self.transformation).advance(inf)
