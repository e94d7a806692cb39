cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Heap, Ints, Reals

cdef double UNBOUNDED

@cython.final
cdef class StrongValues:
    cdef readonly Graph graph
    cdef readonly Reals value
    cdef readonly Ints choice
    cdef Ints _unsettled, _missing
    cdef Heap _offers
    cdef bint _hopeful, _informed

    @cython.locals(nodes=Ints, node=int, root=double)
    cpdef double update(self) except -1
    @cython.locals(node=int)
    cpdef int grow(self) except -1
    cpdef double floor(self, int node) except -1
    @cython.locals(worst=double, edge=int)
    cpdef double worst(self, int connector) noexcept
    @cython.locals(graph=Graph, place=int, node=int, connector=int, missing=int, edge=int)
    cpdef int revise(self, Ints nodes) except -1
    @cython.locals(value=double)
    cdef int _offer(self, int node, int connector) except -1
    @cython.locals(edge=int, connector=int, parent=int)
    cdef int _settle(self, int node) except -1

cdef class Routes:
    cdef readonly Graph graph
    cdef readonly Ints via

    @cython.locals(place=int, edge=int, parent=int)
    cdef int cut(self, int node, Ints orphans) except -1

@cython.final
cdef class _CyclicLabels(Routes):
    cdef bint _hopeful
    cdef Ints _unsafe

    @cython.locals(graph=Graph, orphans=Ints, lost=Ints, node=int, place=int)
    cdef int run(self) except -1
    cdef bint _is_safe(self, int connector) noexcept
    @cython.locals(graph=Graph, queue=Ints, place=int, edge=int, node=int, connector=int, parent=int)
    cdef int _connect(self, Ints orphans) except -1
    @cython.locals(graph=Graph, connector=int, edge=int, outcome=int)
    cdef int _way_out(self, int node) noexcept
    @cython.locals(edge=int, connector=int, parent=int, route=int)
    cdef int _lose(self, int node, Ints orphans) except -1

@cython.locals(labels=_CyclicLabels, node=int)
cpdef int prove_cyclic(Graph graph) except -1
@cython.locals(labels=_CyclicLabels, hopes=Ints, node=int)
cpdef int refute(Graph graph) except -1
@cython.locals(hopes=Ints, arrived=Ints, news=Ints, node=int, edge=int, connector=int, parent=int)
cdef Ints _strong_hopes(Graph graph)
