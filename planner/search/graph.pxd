cimport cython

from planner.support.limits cimport Limits
from planner.support.vectors cimport Columns, Ints

cdef int NONE, BLOCKED
cdef double UNBOUNDED, UNASKED, _ABOVE, _FAR, _EDGE_WORK, _SUM_TOLERANCE, _LEAST_CHANCE

@cython.final
cdef class Graph:
    cdef readonly object request, problem
    cdef public Limits limits
    cdef public object watcher
    cdef readonly bint retries
    cdef readonly double dead_end_value, work
    cdef public double most_work, most_nodes
    cdef readonly int root, node_count, action_count, edge_count
    cdef readonly list states, problem_actions
    cdef readonly dict numbers
    cdef readonly Ints goals, deaths
    cdef public int[::1] first_action, end_of_actions, first_incoming, solved, dead, choice
    cdef public int[::1] usable_count, source, first_outcome, end_of_outcomes, waiting
    cdef public int[::1] target, action_of, next_incoming
    cdef public double[::1] estimates, costs, chance, price
    cdef Columns _by_node, _by_action, _by_edge, _by_estimate, _by_cost, _by_chance, _by_price
    cdef Ints _news
    cdef object _actions, _results, _is_goal, _cost, _heuristic, _successors, _outcomes, _chances
    cdef bint _informed, _weighted, _averages
    cdef double _patience, _most_outcomes, _estimate_work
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
    @cython.locals(nodes=int, edges=int, first=int)
    cpdef expand(self, int node)
    cpdef expand_breadth_first(self, double most_edges=*)
    cdef inline _distrust_late_answers(self)
    cdef _actions_in(self, state)
    cdef _results_of(self, state, action)
    cdef _ask_problem(self, int node, state)
    @cython.locals(chance=double, cost=double)
    cdef _ask_for_odds(self, int node, state)
    cdef double _cost_of(self, state, action, outcome) except -1
    @cython.locals(node=int)
    cdef _add_chance(self, state, action, outcome, double chance, double cost)
    cdef _set_odds(self, double chance, double cost)
    cdef _remove_self_loop(self, int node, int action)
    @cython.locals(goal=bint)
    cdef int _add_node(self, state) except -1
    @cython.locals(node=int)
    cdef bint _add_edge(self, state, action, outcome) except -1
    cdef inline _set_cost(self, double cost)
    cdef _add_action(self, int node, state, action)
    cdef _label(self, int node)
    cdef int _count_waiting(self, int node, int action) noexcept
    cdef bint _is_spoilt(self, int action) noexcept
    cpdef mark_solved(self, int node, int choice)
    cpdef mark_dead(self, int node)

@cython.locals(value=double)
cdef double _checked_cost(cost, state, action, outcome) except -1
@cython.locals(total=double)
cdef bint _is_plainly_chances(pairs) except -1
cdef bint _is_plainly_states(outcomes, state) except -1
