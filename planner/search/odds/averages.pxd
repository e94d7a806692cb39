cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Columns

cdef double _SUM_TOLERANCE, _LEAST

@cython.final
cdef class Averages:
    cdef readonly Graph graph
    cdef public double[::1] chance, cost, price
    cdef public double work, allowance
    cdef double _estimate_work
    cdef object _problem, _priced, _chances, _cost
    cdef Columns _by_edge, _by_action

    @cython.locals(chance=double, cost=double)
    cpdef _add_actions(self, int node, state)
    cdef double _cost_of(self, state, action, outcome) except -1
    @cython.locals(node=int)
    cdef _add_outcome(self, state, action, outcome, double chance, double cost)
    cdef _set_odds(self, double chance, double cost)
    cdef _remove_self_loop(self, int node, int action)

@cython.locals(total=double)
cdef bint _is_plainly_chances(pairs) except -1
