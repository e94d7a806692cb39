cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Ints

cdef int NONE, MOST_RANKED

@cython.locals(
    first_met=dict, nodes=Ints, seen=int[::1], node=int, best=int, latest=int, met=int,
    lost=double, least_loss=double, loss=double,
)
cpdef double break_ties(Graph graph, int[::1] choice, double[::1] costs, double share) except -1
@cython.locals(total=double)
cdef double _loss(Graph graph, int action, double[::1] costs) noexcept
