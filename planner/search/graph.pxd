cimport cython

from planner.support.limits cimport Limits
from planner.support.vectors cimport Columns, Ints

cdef int NONE, BLOCKED
cdef double UNBOUNDED, UNASKED, _ABOVE

@cython.final
cdef class Graph:
    cdef readonly object request, problem
    cdef public Limits limits
    cdef public object expander, watcher
    cdef readonly bint retries, gives_up
    cdef readonly int root, node_count, action_count, edge_count
    cdef readonly list states, problem_actions
    cdef readonly dict numbers
    cdef readonly Ints goals, deaths
    cdef public int[::1] first_action, end_of_actions, first_incoming, solved, dead, choice
    cdef public int[::1] usable_count, source, first_outcome, end_of_outcomes, waiting
    cdef public int[::1] target, action_of, next_incoming
    cdef public double[::1] estimates, costs
    cdef Columns _by_node, _by_action, _by_edge, _by_estimate, _by_cost
    cdef Ints _news
    cdef object _actions, _results, _is_goal, _cost, _heuristic, _successors
    cdef bint _informed, _weighted
    cdef double _patience, _most_outcomes
    cdef int _ticks

    cpdef bint is_expanded(self, int node) noexcept
    cpdef bint is_goal(self, int node) noexcept
    cpdef bint is_decided(self, int node) noexcept
    cpdef bint is_tip(self, int node) noexcept
    cpdef bint is_usable(self, int action) noexcept
    cpdef double cost(self, int edge) noexcept
    cpdef list outcomes(self, int action)
    cpdef actions(self, int node)
    cpdef start(self, bint trusting=*)
    cpdef double estimate(self, int node) except -1
    cpdef bint overestimates(self, int node, double cost) except -1
    cpdef tick(self)
    cpdef expand(self, int node)
    cdef inline _distrust_late_answers(self)
    cdef actions_in(self, state)
    cdef results_of(self, state, action)
    cdef _ask_problem(self, int node, state)
    @cython.locals(goal=bint)
    cdef int _add_node(self, state) except -1
    @cython.locals(node=int)
    cdef bint add_edge(self, state, action, outcome) except -1
    @cython.locals(value=double)
    cdef _set_cost(self, cost, state, action, outcome)
    cdef add_action(self, int node, state, action)
    cdef _label(self, int node)
    cdef int _count_waiting(self, int node, int action) noexcept
    cdef bint _is_spoilt(self, int action) noexcept
    cpdef mark_solved(self, int node, int choice)
    cpdef mark_dead(self, int node)

cdef bint _is_plainly_states(outcomes, state) except -1
