cimport cython

from planner.search.graph cimport Graph
from planner.search.labelling cimport StrongValues
from planner.support.vectors cimport Heap, Ints, Reals

cdef double UNBOUNDED

cdef class Frontier:
    cdef readonly Graph graph

    cdef int push(self, int node, double g, int depth) except -1
    cdef int pop(self) except -2
    cdef bint may_label(self) noexcept

cdef class Queue(Frontier):
    cdef Ints _nodes
    cdef int _head

    cdef int push(self, int node, double g, int depth) except -1
    @cython.locals(node=int)
    cdef int pop(self) except -2

cdef class Stack(Frontier):
    cdef Ints _nodes, _latest

    cdef int push(self, int node, double g, int depth) except -1
    cdef int pop(self) except -2

cdef class Cheapest(Frontier):
    cdef bint _informed
    cdef Heap _heap
    cdef Reals _keys

    cdef double key(self, int node, double g) except -1
    @cython.locals(key=double)
    cdef int push(self, int node, double g, int depth) except -1
    @cython.locals(key=double, node=int)
    cdef int pop(self) except -2

cdef class Deepening(Cheapest):
    cdef double _bound
    cdef Stack _within

    @cython.locals(key=double)
    cdef int push(self, int node, double g, int depth) except -1
    cdef int pop(self) except -2
    cdef bint may_label(self) noexcept

cdef class Greediest(Cheapest):
    @cython.locals(graph=Graph, worst=double, connector=int, edge=int)
    cdef double key(self, int node, double g) except -1

cdef class Custom(Frontier):
    cdef object _priority
    cdef list _entries

    cdef int push(self, int node, double g, int depth) except -1
    cdef int pop(self) except -2

@cython.final
cdef class FrontierLoop:
    cdef Graph _graph
    cdef Frontier _frontier
    cdef bint _optimal, _has_plan
    cdef double _least_step, _best
    cdef Reals _g
    cdef Ints _depth, _wanted, _flood
    cdef long long _due

    @cython.locals(graph=Graph, node=int, values=StrongValues)
    cpdef Ints run(self)
    @cython.locals(size=cython.longlong)
    cdef bint _is_due(self) noexcept
    @cython.locals(graph=Graph, size=cython.longlong)
    cdef int _label(self) except -1
    cdef int _grow(self) except -1
    cdef bint _matters(self, int node) noexcept
    @cython.locals(graph=Graph, edge=int, connector=int, parent=int)
    cdef bint _is_open(self, int node) noexcept
    cdef int _expand(self, int node) except -1
    cdef int _spread(self) except -1
    @cython.locals(graph=Graph, connector=int, edge=int, g=double)
    cdef int _reach_outcomes(self, int node) except -1
    @cython.locals(tip=bint)
    cdef int _reach(self, int node, double g, int depth) except -1
    @cython.locals(graph=Graph, reached=Ints, node=int, connector=int, edge=int, outcome=int)
    cdef int _sweep(self) except -1
