cimport cython

from planner.search.graph cimport Graph
from planner.search.worst_case cimport StrongValues
from planner.support.vectors cimport Columns, Heap, Ints

cdef int NONE
cdef double UNBOUNDED

@cython.final
cdef class AOStar:
    cdef public int[::1] complete, is_stale, seen_in
    cdef public double[::1] g
    cdef Graph _graph
    cdef StrongValues _best
    cdef Columns _by_node
    cdef Ints _stale, _stack, _forced
    cdef int _round, _top, _edges_reviewed
    cdef long long _work
    cdef double _patience

    cpdef run(self)
    cdef _expand_tips(self)
    cdef _revise_ancestors(self)
    cdef _revise(self, Ints nodes)
    cdef inline _report(self, int node)
    @cython.locals(node=int)
    cpdef _tips_of_best_plan(self)
    cdef _grow(self)
    cdef bint _enter(self, int node) noexcept
    cdef bint _is_complete(self, int action) noexcept
    cdef bint _keeps_value(self, int node) except -1
    cdef bint _descends(self, int node, int action) noexcept
    cdef _mark_stale(self, int node)
    cdef bint _take_forced_step(self) except -1
    cdef _review(self)
    cdef _expand_batch(self, int most_edges)
