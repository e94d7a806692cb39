cimport cython

from planner.factored.relaxation.graph cimport RelaxedGraph, Surcharges
from planner.support.vectors cimport Heap

cdef double UNREACHED, CEILING

@cython.final
cdef class Exploration:
    cdef readonly Surcharges surcharges
    cdef tuple targets
    cdef int first_edge
    cdef readonly RelaxedGraph graph
    cdef bint additive
    cdef readonly double[::1] prices
    cdef double[::1] total, cost
    cdef int[::1] needs, missing, supporter, stack
    cdef signed char[::1] wanted, needed, chosen
    cdef int stack_size, barred
    cdef Heap heap
    cdef readonly list plan, clauses
    cdef list granted, clause_action, clause_support, clauses_with
    cdef readonly dict clauses_of

    cpdef require(self, int action, tuple clause)
    @cython.locals(node=int, number=int, numbers=list)
    cpdef double explore(self, bytes state, tuple targets) except -1
    cpdef bint reaches_without(self, bytes state, tuple targets, int node) except -1
    cpdef explore_all(self, bytes state)
    cpdef double cost_of(self, int node) noexcept
    @cython.locals(bits=cython.p_uchar, node=int, operator=int)
    cdef _start(self, bytes state)
    cdef inline void _supply(self, int operator, double cost) noexcept
    cdef void _supply_with_edges(self, int node, double cost) noexcept
    cdef inline void _fire(self, int operator, double cost) noexcept
    @cython.locals(node=int, operator=int, number=int)
    cpdef double relaxed_plan_cost(self, bytes state, tuple targets) except -1
    @cython.locals(value=double)
    cdef double extract(self) except -1
    @cython.locals(number=int)
    cdef double choose(self, int operator) except -1
    @cython.locals(node=int)
    cpdef list achieved(self)
    cdef inline void _need(self, int node) noexcept
