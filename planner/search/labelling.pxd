cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Columns, Ints

cdef int NONE

cdef class Routes:
    cdef readonly Graph graph
    cdef public int[::1] via
    cdef Columns _by_route

    cdef int action_at(self, int node) noexcept
    cdef cut(self, int node, Ints orphans)

@cython.final
cdef class _CyclicLabels(Routes):
    cdef bint _hopeful
    cdef int[::1] _unsafe

    cdef run(self, bint sure)
    cdef bint _is_safe(self, int action) noexcept
    cdef _connect(self, Ints orphans)
    cdef int _way_out(self, int node) noexcept
    cdef _lose(self, int node, Ints orphans)

cpdef Routes sure_routes(Graph graph, bint hopeful)
cpdef prove_cyclic(Graph graph)
@cython.locals(hopes=int[::1])
cpdef refute(Graph graph)
@cython.locals(hopes=int[::1], arrived=int[::1])
cdef int[::1] _strong_hopes(Graph graph)
