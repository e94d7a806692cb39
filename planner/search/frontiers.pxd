from planner.search.graph cimport Graph
from planner.support.vectors cimport Heap, Ints

cdef int NONE

cdef class Frontier:
    cdef readonly Graph graph

    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2
    cdef bint may_label(self) noexcept

cdef class Queue(Frontier):
    cdef Ints _nodes

    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2

cdef class Stack(Frontier):
    cdef Ints _nodes, _latest

    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2
    cdef bint is_empty(self) noexcept

cdef class Cheapest(Frontier):
    cdef bint _informed
    cdef Heap _heap

    cdef double key(self, int node, double g) except -1
    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2

cdef class Deepening(Cheapest):
    cdef double _bound
    cdef Stack _within

    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2
    cdef bint may_label(self) noexcept

cdef class Greediest(Cheapest):
    cdef double key(self, int node, double g) except -1

cdef class Custom(Frontier):
    cdef object _priority
    cdef list _entries

    cdef push(self, int node, double g, int depth)
    cdef int pop(self) except -2
