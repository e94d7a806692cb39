cimport cython

from planner.search.graph cimport Graph
from planner.search.odds.averages cimport Averages
from planner.search.odds.bounds cimport Bounds
from planner.support.vectors cimport Columns, Heap, Ints

cdef int NONE
cdef double UNBOUNDED, _FAR, ROUGH

@cython.final
cdef class LAOStar:
    cdef public double[::1] value
    cdef public int[::1] choice, seen_in
    cdef readonly Bounds finished
    cdef Graph _graph
    cdef Averages _averages
    cdef Columns _by_node
    cdef Ints _stack, _tips
    cdef bint _priced, _breadth_first
    cdef int _valued, _round, _expanded_until
    cdef double _tolerance, _work

    cpdef double work(self)
    cpdef step(self)
    cdef _grow(self)
    cdef _expand(self, int node)
    cdef double _worth(self, int action) noexcept
    @cython.locals(changed=bint)
    cdef bint _back_up(self, int node) noexcept
    @cython.locals(most_work=double, credit=double, changed=bint)
    cdef _walk_while_it_pays(self)
    @cython.locals(changed=bint)
    cdef bint _walk(self) except -1
    cdef bint _enter(self, int node) noexcept
    cdef _push_outcomes(self, int action)
    @cython.locals(bounds=Bounds)
    cdef Bounds _solve(self, double tolerance)
    cdef bint _has_tip(self) noexcept
    cdef bint _find_tips(self) except -1
    cdef _expand_batch(self, double work, double most_edges)
    cdef _reach_outcomes(self, Heap frontier, int action, double regret)
