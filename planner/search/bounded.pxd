cimport cython

from planner.search.alphabeta cimport AlphaBeta, Frame, Score, Tree
from planner.search.graph cimport Graph
from planner.search.labelling cimport StrongValues
from planner.support.vectors cimport Ints, Reals

cdef double UNBOUNDED

@cython.locals(rest=double)
cpdef double remaining(double budget, double cost)

cdef class CostTree(Tree):
    cdef Graph _graph
    cdef StrongValues _lower
    cdef Reals _upper, _tried, _costs
    cdef Ints _plan, _tried_in, _path, _start
    cdef int _iteration
    cdef long long _visits
    cdef double _allowance

    @cython.locals(core=AlphaBeta, lower=StrongValues, graph=Graph)
    cpdef Ints deepen(self)
    @cython.locals(node=int)
    cdef _grow(self)
    cpdef enter(self, Frame frame)
    @cython.locals(graph=Graph, budget=double, repeated=bint)
    cdef _enter_state(self, Frame frame, int node)
    @cython.locals(graph=Graph, first=int, last=int, edge=int, least=double)
    cdef _enter_action(self, Frame frame, int connector)
    @cython.locals(firsts=Ints, first=int, start=int)
    cdef int _move(self, Frame frame, int index) noexcept
    @cython.locals(move=int, budget=double)
    cpdef descend(self, Frame frame, Frame child)
    @cython.locals(node=int)
    cpdef leave(self, Frame frame)
    @cython.locals(graph=Graph, lower=StrongValues, least=double, connector=int)
    cdef _learn(self, int node)
