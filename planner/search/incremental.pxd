cimport cython

from planner.factored.novelty cimport Novelty
from planner.search.graph cimport Graph
from planner.search.labelling cimport Routes
from planner.support.vectors cimport Columns, Heap, Ints

cdef int NONE
cdef double UNBOUNDED, RISKY

@cython.final
cdef class IncrementalSearch(Routes):
    cdef public int[::1] closed_in, reached_by, walked_in
    cdef Columns _by_node
    cdef int _deaths_seen, _searches, _walks
    cdef long long _cuts, _work
    cdef Ints _walk, _closed, _orphans
    cdef Heap _frontier, _novel
    cdef Novelty _novelty

    cpdef run(self)
    cpdef int _open_target(self, int edge)
    cdef bint _walk_policy(self) except -1
    cdef _visit(self, int node)
    cdef _search(self, int start)
    cdef bint _is_routed(self, int node) noexcept
    cdef int _best_junction(self, int node) except -2
    cdef double _left_to_do(self, int node, int action) except -1
    cdef bint _is_open(self, int edge) noexcept
    cdef _push_outcomes(self, int node)
    cdef int _pop(self, Heap frontier) except -2
    cdef void _lay_route(self, int edge) noexcept
    cdef _catch_up(self)
