cimport cython

from planner.search.graph cimport Graph
from planner.search.labelling cimport Routes
from planner.search.mdp.value_iteration cimport ValueIteration

cdef int NONE

@cython.locals(routes=Routes, bounds=ValueIteration, goal=double, by_labels=bint)
cpdef ValueIteration optimistic_bounds(Graph graph, double tolerance)
@cython.locals(bounds=ValueIteration, goal=double, by_labels=bint)
cpdef ValueIteration pessimistic_bounds(Graph graph, double tolerance, bint hurried=*)
cdef void _fix(ValueIteration bounds, int node, double value, int action) noexcept
cdef void _allow_usable(ValueIteration bounds, int node) noexcept
