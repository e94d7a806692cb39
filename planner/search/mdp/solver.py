"""LAO* as a `Solver`, and the two that work on its graph for a best-effort plan."""

from contextlib import suppress
from math import inf

from planner.search.graph import Graph, TurnOver
from planner.search.graph_solver import overestimate, plan_of
from planner.search.incremental import IncrementalSearch
from planner.search.mdp.laostar import LAOStar
from planner.search.mdp.second_aim import SMALL_GRAPH, cheapest_as_likely
from planner.search.mdp.tips import pessimistic_bounds
from planner.search.mdp.value_iteration import ValueIteration
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Request, Solver
from planner.support.limits import Limits
from planner.support.vectors import NONE
from planner.transforms.transformation import Transformation

HURRIED_TOLERANCE = 1e-4  # of the value of a plan that a limit has cut short


class OddsSolver(Solver):
    """A solver whose graph has odds, and the plans that can be read off that graph."""

    def __init__(self, graph: Graph, transformation: Transformation, tolerance: float) -> None:
        self.graph, self.transformation, self._tolerance = graph, transformation, tolerance

    def cheapest_as_likely(self, limits: Limits) -> Progress:
        """The second aim of best effort: of the likeliest plans, one whose arrivals are cheap."""
        self.graph.limits = limits
        bounds = cheapest_as_likely(self.graph, self._likeliest(), self._tolerance)
        return self._offer(bounds)

    def _likeliest(self) -> ValueIteration:
        self.graph.expand_breadth_first(SMALL_GRAPH)
        return pessimistic_bounds(self.graph, self._precision())

    def _precision(self) -> float:
        """The tolerance of a last solve. Finer chances show the second aim which actions tie."""
        is_finer = self.graph.edge_count <= SMALL_GRAPH and self.graph.dead_end_value < inf
        return self._tolerance / 1000 if is_finer else self._tolerance

    def _offer(self, bounds: ValueIteration) -> Progress:
        graph, choice, value = self.graph, bounds.choice, bounds.upper[self.graph.root]
        exact = value == graph.request.criterion.goal and bool(graph.solved[graph.root])
        return Progress(lambda: plan_of(graph, choice, self.transformation), value, exact=exact)


class LAOSolver(OddsSolver):
    """Each turn is one round of LAO*, and gives a bound. The plan comes at the conclusion."""

    def __init__(
        self,
        request: Request,
        transformation: Transformation,
        tolerance: float,
        breadth_first: bool = False,
    ) -> None:
        graph = Graph(request._replace(dynamics=transformation.transformed), informed=True)
        super().__init__(graph, transformation, tolerance)
        self.breadth_first = breadth_first
        self._lao: LAOStar | None = None

    def work(self) -> float:
        return self._lao.work() if self._lao else 0.0

    def advance(self, work: float) -> Progress:
        if self._lao is None:
            self.graph.start()
            self._lao = LAOStar(self.graph, self._tolerance, self.breadth_first)
            return NOTHING_NEW
        self._lao.step()
        self.finished = self._lao.finished is not None
        return self._bound(self._lao)

    def _bound(self, lao: LAOStar) -> Progress:
        root = self.graph.root
        return UNSOLVABLE if self.graph.dead[root] else Progress(bound=lao.value[root])

    def conclude(self, limits: Limits) -> Progress:
        graph, lao = self.graph, self._lao
        graph.limits = limits
        if lao is None or graph.dead[graph.root]:
            return UNSOLVABLE if graph.node_count and graph.dead[graph.root] else NOTHING_NEW
        bounds = lao.finished or pessimistic_bounds(graph, HURRIED_TOLERANCE, hurried=True)
        if bounds.choice[graph.root] == NONE and not graph.is_goal(graph.root):
            return self._bound(lao)
        bounding = graph.request.heuristic is not None and graph.request.heuristic.admissible
        fault = overestimate(graph, bounds.choice, bounds.upper) if bounding else None
        found = self._offer(bounds)
        return found._replace(bound=lao.value[graph.root], overestimate=fault)


class RouteSolver(Solver):
    """Greedy search on LAO*'s graph, so that it holds some way to the goal when a limit comes."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._search = graph, IncrementalSearch(graph)

    def advance(self, work: float) -> Progress:
        graph = self._graph
        graph.most_work = graph.work + work
        try:
            with suppress(TurnOver):
                self._search.run()
                self.finished = True
        finally:
            graph.most_work = inf
        return NOTHING_NEW
