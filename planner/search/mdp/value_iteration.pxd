cimport cython

from planner.search.graph cimport Graph
from planner.search.mdp.components cimport Components
from planner.support.vectors cimport Heap, Ints

cdef int NONE, REPEATS
cdef double UNBOUNDED, _FAR, LEAST_GAIN, LEAST_CHANCE

cdef double backup(Graph graph, int action, double weight, double[::1] values, double base) noexcept

@cython.final
cdef class ValueIteration:
    cdef readonly double[::1] lower, upper
    cdef readonly int[::1] choice, allowed
    cdef readonly double work
    cdef Graph graph
    cdef Components _components
    cdef Ints _nodes
    cdef Heap _heap
    cdef bint _adds_costs, hurried
    cdef int _first, _end
    cdef double _budget, _goal, _lost, _weight, _ceiling, _precision

    @cython.locals(components=Components)
    cpdef solve(self, double tolerance)
    cdef inline double _q(self, int action, double[::1] values, double base) noexcept
    cdef _back_up(self, int node)
    cdef bint _may_arrive(self, int action) noexcept
    @cython.locals(allowance=double)
    cdef _solve_loops(self, double gap)
    cdef bint _iterate_values(self, double allowance, double inherited, double gap) except -1
    cdef void _start_from(self, double ceiling) noexcept
    cdef bint _started_too_low(self) noexcept
    cdef double _order_by_luck(self)
    cdef inline bint _is_exit(self, int edge) noexcept
    cdef _offer(self, int edge, double onward)
    cdef double _gap_of_exits(self) noexcept
    cdef void _set_upper(self, double value) noexcept
    cdef void _set_lower(self, double gap) noexcept
    cdef _round_free_nodes(self)
    cdef double _highest(self) noexcept
    @cython.locals(window=int, moving=bint, start=int, stop=int)
    cdef bint _sweep_until_still(self, double margin, bint proving) except -1
    cdef double _descend(self, int start, int stop) except -1
    cdef void _follow_choices(self, int start, int stop) noexcept
    cdef inline bint _gains(self, int action, int node) noexcept
    cdef double _prove(self, int start, int stop) except -1
    cdef inline _count(self, int node)
    @cython.locals(node=int, value=double)
    cdef bint _iterate_policies(self, double allowance) except -1
    cdef list _options(self, int node)
    cpdef bint _spend(self, double steps) except -1
