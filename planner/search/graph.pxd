cimport cython

from planner.search.expansion cimport Expander
from planner.search.rows cimport Rows
from planner.support.vectors cimport Columns, Ints

cdef int NONE, BLOCKED
cdef double UNBOUNDED, UNASKED, _ABOVE

@cython.final
cdef class Graph(Rows):
    cdef readonly object request, problem, states
    cdef readonly Expander expander
    cdef public object watcher
    cdef readonly bint retries
    cdef readonly double dead_end_value, work
    cdef public double edge_work, most_work, most_nodes
    cdef readonly int listed
    cdef readonly list layers
    cdef readonly Ints deaths
    cdef public double[::1] estimates
    cdef Columns _by_estimate
    cdef Ints _news
    cdef object _heuristic
    cdef bint _informed
    cdef double _estimate_work
    cdef int _layer_end

    cpdef int node_of(self, state) except -2
    cpdef bint is_expanded(self, int node) noexcept
    cpdef bint is_goal(self, int node) noexcept
    cpdef bint is_decided(self, int node) noexcept
    cpdef bint is_tip(self, int node) noexcept
    cpdef bint is_usable(self, int action) noexcept
    cpdef double cost(self, int edge) noexcept
    cpdef list outcomes(self, int action)
    cpdef actions(self, int node)
    cpdef start(self, bint trusting=*)
    cpdef double estimate(self, int node) except -1
    cpdef bint overestimates(self, int node, double cost) except -1
    @cython.locals(nodes=int, edges=int, first=int)
    cpdef expand(self, int node)
    cpdef expand_breadth_first(self, double most_edges=*)
    cdef inline _distrust_late_answers(self)
    cdef inline _estimate_from(self, int first)
    cdef _label(self, int node)
    cdef int _count_waiting(self, int node, int action) noexcept
    cdef bint _is_spoilt(self, int action) noexcept
    cpdef mark_solved(self, int node, int choice)
    cpdef mark_dead(self, int node)
