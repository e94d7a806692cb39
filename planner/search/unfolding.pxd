cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Ints

cdef int NONE

@cython.locals(seen=int[::1])
cpdef Ints reached(Graph graph, int[::1] choice)
cpdef dict choices_of(Graph graph, int[::1] choice)
@cython.locals(
    places=int[::1], starts=int[::1], targets=int[::1], costs=double[::1], edges=int, count=int,
    states=list, actions=list,
)
cpdef columns_of(Graph graph, int[::1] choice)
@cython.locals(node=int)
cpdef int changed_answer(Graph graph, int[::1] choice, tuple steps) except -2
@cython.locals(costs=double[::1], node=int, action=int)
cpdef worst_costs(Graph graph, int[::1] choice)
cpdef int overestimated(Graph graph, int[::1] choice, double[::1] costs) except -2
