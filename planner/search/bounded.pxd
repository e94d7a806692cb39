cimport cython

from planner.search.alphabeta cimport AlphaBetaSearch, Frame, Score, SearchTree
from planner.search.graph cimport Graph
from planner.search.worst_case cimport StrongValues
from planner.support.vectors cimport Columns

cdef int NONE, AGENT, WORLD
cdef double UNBOUNDED

@cython.locals(rest=double)
cpdef double remaining(double budget, double cost)

cdef class CostTree(SearchTree):
    cdef public double[::1] upper, tried, step_cost
    cdef public int[::1] plan, tried_in, path, first_move
    cdef Graph _graph
    cdef readonly StrongValues _lower
    cdef Columns _by_node, _by_ply
    cdef int _iteration
    cdef long long _visits
    cdef double _allowance

    cpdef deepen(self)
    cdef _grow(self)
    cpdef enter(self, Frame frame)
    cdef _enter_state(self, Frame frame, int node)
    cdef _enter_action(self, Frame frame, int action)
    cdef int _move(self, Frame frame, int index) noexcept
    cpdef descend(self, Frame frame, Frame child)
    cpdef leave(self, Frame frame)
    cdef void _learn(self, int node) noexcept

cdef bint _is_action(Frame frame) noexcept
