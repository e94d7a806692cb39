cimport cython

from planner.factored.relaxation.graph cimport RelaxedGraph, Surcharges
from planner.support.vectors cimport Heap, Ints

cdef int NONE
cdef double UNREACHED

@cython.final
cdef class LandmarkCut:
    cdef RelaxedGraph graph
    cdef double[::1] prices, left, cost, wanted
    cdef double fewest_uses
    cdef Surcharges repetitions
    cdef int[::1] missing, critical, cut_in, zone_in, producer_start, producers
    cdef Heap heap
    cdef Ints zone, cut
    cdef int round

    cdef _forget_rounds(self)
    cdef _index_producers(self)
    cpdef double estimate(self, bytes state) except -1
    @cython.locals(operator=int)
    cdef _explore(self, bytes state)
    cdef inline void _supply(self, int node) noexcept
    cdef inline void _fire(self, int operator) noexcept
    cdef double _find_cut(self) except -1
    cdef void _count_uses(self) noexcept
    cdef _enter_by_edge(self, int operator, int critical)
    cdef inline bint _is_inside(self, int node) noexcept
    cdef void _lower_costs(self) noexcept
    cdef inline void _choose_critical(self, int operator) noexcept

cdef int _literal(bytes state, int fact) noexcept
