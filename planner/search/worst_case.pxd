cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Columns, Heap, Ints

cdef int NONE
cdef double UNBOUNDED

@cython.final
cdef class StrongValues:
    cdef readonly Graph graph
    cdef public double[::1] value
    cdef public int[::1] choice, unsettled, missing
    cdef Columns _by_node, _by_action
    cdef Heap _offers
    cdef int _valued
    cdef bint _hopeful, _informed

    cpdef double update(self) except -1
    cdef grow(self)
    cdef double floor(self, int node) except -1
    cdef double worst(self, int action) noexcept
    cdef revise(self, Ints nodes)
    cdef _offer(self, int node, int action)
    cdef _settle(self, int node)
