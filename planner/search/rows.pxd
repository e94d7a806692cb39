from planner.support.limits cimport Limits
from planner.support.vectors cimport Columns, Ints

cdef double _FAR

cdef class Rows:
    cdef public Limits limits
    cdef public bint keeps_loops
    cdef readonly bint weighted, average, has_step_costs
    cdef readonly int root, node_count, action_count, edge_count
    cdef readonly list problem_actions
    cdef readonly Ints goals
    cdef public int[::1] first_action, end_of_actions, first_incoming, solved, dead, choice
    cdef public int[::1] usable_count, source, first_outcome, end_of_outcomes, waiting
    cdef public int[::1] target, action_of, next_incoming
    cdef public double[::1] costs, chance, price
    cdef Columns _by_node, _by_action, _by_edge
    cdef int _ticks

    cpdef tick(self)
    cdef int add_node(self, bint is_goal) except -1
    cdef bint is_repeat(self, int node) noexcept
    cdef int add_edge(self, int node, double chance, double cost) except -1
    cdef int _merge(self, int edge, double chance, double cost) noexcept
    cdef int add_action(self, int node, action) except -1
    cdef void _remove_self_loop(self, int node, int action) noexcept
    cdef void drop_loose_edges(self) noexcept
