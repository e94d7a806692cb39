cimport cython

from planner.support.limits cimport Limits
from planner.support.vectors cimport Ints, Reals

cdef double UNBOUNDED

@cython.final
cdef class Graph:
    cdef readonly object problem
    cdef readonly Limits limits
    cdef readonly bint cyclic
    cdef readonly list states, actions
    cdef readonly dict numbers
    cdef readonly Ints goals, deaths, first, last, incoming, solved, dead, choice
    cdef readonly Ints source, edges, waiting, target, connector, sibling
    cdef Ints _alive, _news
    cdef Reals _estimates, _costs
    cdef object _actions, _results, _is_goal, _cost, _heuristic, _successors
    cdef bint _informed, _weighted
    cdef double _patience, _most_outcomes
    cdef int _ticks

    cpdef int start(self, bint trusting=*) except -1
    cpdef bint is_goal(self, int node) noexcept
    cpdef bint is_tip(self, int node) noexcept
    cpdef bint is_decided(self, int node) noexcept
    cpdef double cost(self, int edge) noexcept
    @cython.locals(value=double)
    cpdef double estimate(self, int node) except -1
    cpdef int tick(self) except -1
    @cython.locals(first=int)
    cpdef int expand(self, int node) except -1
    @cython.locals(lazy=bint)
    cdef int _ask_problem(self, int node, state) except -1
    @cython.locals(node=int, goal=int)
    cdef int _add_node(self, state) except -1
    @cython.locals(node=int, latest=int)
    cdef int _add_edge(self, state, action, outcome) except -1
    @cython.locals(value=double)
    cdef int _add_cost(self, cost, state, action, outcome) except -1
    cdef int _add_connector(self, int node, state, action) except -1
    @cython.locals(best=int, connector=int, waiting=int)
    cdef int _label(self, int node) except -1
    @cython.locals(start=int, stop=int, waiting=int, edge=int, outcome=int)
    cdef int _count_waiting(self, int node, int connector) noexcept
    @cython.locals(edge=int, connector=int, parent=int)
    cpdef int mark_solved(self, int node, int choice) except -1
    @cython.locals(place=int, edge=int, connector=int, parent=int)
    cpdef int mark_dead(self, int node) except -1

cdef bint _is_plainly_states(outcomes, state) except -1
