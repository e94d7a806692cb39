cimport cython

from planner.search.frontiers cimport Frontier
from planner.search.graph cimport Graph
from planner.search.worst_case cimport StrongValues
from planner.support.vectors cimport Columns, Ints

cdef int NONE
cdef double UNBOUNDED

@cython.final
cdef class FrontierLoop:
    cdef public double[::1] g
    cdef public int[::1] depth, wanted
    cdef Graph _graph
    cdef Frontier _frontier
    cdef Columns _by_node
    cdef Ints _passing
    cdef bint _optimal, _has_plan
    cdef double _least_step, _best
    cdef long long _due

    cpdef run(self)
    cpdef double _g_of(self, int node)
    cdef _reach_outcomes(self)
    cdef _reach(self, int node, double g, int depth)
    cdef bint _matters(self, int node) noexcept
    cdef bint _is_open(self, int node) except -1
    @cython.locals(size=cython.longlong)
    cdef bint _is_due(self) noexcept
    cdef _label(self)
    cdef _set_aside(self)
    cdef _plan(self)
