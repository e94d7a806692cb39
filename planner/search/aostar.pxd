cimport cython

from planner.search.graph cimport Graph
from planner.search.labelling cimport StrongValues
from planner.support.vectors cimport Heap, Ints, Reals

cdef double UNBOUNDED

@cython.final
cdef class AOStar:
    cdef Graph _graph
    cdef StrongValues _values
    cdef Ints _stale, _is_stale, _complete, _seen, _stack
    cdef int _round, _top, _edges_reviewed
    cdef long long _work
    cdef double _patience

    @cython.locals(forced=Ints, connector=int, following=int)
    cpdef Ints run(self)
    @cython.locals(graph=Graph, following=int, connector=int, edge=int)
    cdef int _only_way_on(self) noexcept
    @cython.locals(size=int, node=int)
    cdef int _grow(self) except -1
    @cython.locals(graph=Graph, node=int, connector=int, edge=int)
    cdef int _expand_tips(self) except -1
    @cython.locals(connector=int, edge=int)
    cdef int _finish(self, int node) noexcept
    @cython.locals(graph=Graph, best=int, least=double, connector=int, worst=double)
    cdef bint _keeps_value(self, int node) noexcept
    @cython.locals(edge=int, outcome=int)
    cdef bint _descends(self, int node, int connector) noexcept
    cdef int _mark_stale(self, int node) except -1
    @cython.locals(graph=Graph, place=int, edge=int, connector=int, parent=int)
    cdef int _revise(self) except -1
    cdef bint _enter(self, int node) except -1
    @cython.locals(graph=Graph, bound=double, added=int, expanded=Ints, node=int, helped=bint)
    cdef int _review(self) except -1
    @cython.locals(
        graph=Graph, g=Reals, frontier=Heap, solved=int, node=int, connector=int, bound=double,
        edge=int, outcome=int,
    )
    cdef int _expand_batch(self, int most_edges) except -1
