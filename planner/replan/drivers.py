"""The search that builds a controller, for each guarantee."""

from planner.model.criteria import STRONG, STRONG_CYCLIC
from planner.replan.cyclic import CyclicSearch
from planner.replan.strong import StrongSearch

DRIVERS: dict[object, type[StrongSearch | CyclicSearch]] = {
    STRONG: StrongSearch,
    STRONG_CYCLIC: CyclicSearch,
}
