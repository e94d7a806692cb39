cimport cython

from planner.search.graph cimport Graph
from planner.search.labelling cimport Routes
from planner.support.vectors cimport Heap, Ints

cdef double UNBOUNDED

@cython.final
cdef class Routing(Routes):
    cdef int _deaths_seen, _searches, _walks
    cdef long long _cuts, _work
    cdef Ints _closed_in, _reached_by, _walked_in, _queue
    cdef Heap _frontier, _novel
    cdef bint _factored
    cdef dict _facts_seen

    @cython.locals(graph=Graph, choice=Ints, node=int)
    cpdef Ints run(self)
    @cython.locals(
        graph=Graph, cuts=cython.longlong, work_at_first_cut=cython.longlong, queue=Ints,
        place=int, node=int, connector=int, edge=int,
    )
    cdef bint _walk_policy(self) except -1
    @cython.locals(graph=Graph, closed=Ints, node=int, edge=int, place=int)
    cdef int _search(self, int start) except -1
    cdef bint _is_routed(self, int node) noexcept
    @cython.locals(
        graph=Graph, best=int, least=double, connector=int, junction=int, edge=int, left=double
    )
    cdef int _best_junction(self, int node) except -2
    @cython.locals(graph=Graph, left=double, edge=int, outcome=int)
    cdef double _left_to_do(self, int node, int connector) except -1
    @cython.locals(graph=Graph, connector=int, edge=int, outcome=int, estimate=double)
    cdef int _push_outcomes(self, int node) except -1
    cdef bint _is_novel(self, state, estimate) except -1
    @cython.locals(graph=Graph, edge=int, node=int)
    cdef int _pop(self, Heap frontier) except -2
    @cython.locals(graph=Graph, node=int)
    cdef int _lay_route(self, int edge) except -1
    @cython.locals(graph=Graph, edge=int, connector=int, parent=int, route=int, orphans=Ints)
    cdef int _catch_up(self) except -1
