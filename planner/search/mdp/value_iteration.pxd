cimport cython

from planner.search.graph cimport Graph
from planner.search.mdp.components cimport Components
from planner.search.mdp.loop cimport Loop
from planner.support.vectors cimport Heap, Ints

cdef int NONE
cdef double UNBOUNDED, _FAR, LEAST_CHANCE, HEADROOM, REFINEMENT, FINEST, FIRST_SWEEPS

cdef double backup(Graph graph, int action, double weight, double[::1] values, double base) noexcept

@cython.final
cdef class ValueIteration:
    cdef readonly double[::1] lower, upper
    cdef readonly int[::1] choice, allowed
    cdef readonly double work
    cdef double most_work
    cdef Graph graph
    cdef Components _components
    cdef Loop _loop
    cdef object _policies
    cdef Ints _nodes
    cdef Heap _heap
    cdef int[::1] _place
    cdef bint _adds_costs, hurried
    cdef int _first, _end
    cdef double _goal, _lost, _weight, _ceiling, _precision, _inherited

    @cython.locals(components=Components)
    cpdef solve(self, double tolerance)
    cdef inline double _q(self, int action, double[::1] values, double base) noexcept
    cdef _back_up(self, int node)
    cdef bint _may_arrive(self, int action) noexcept
    @cython.locals(upper=double, lower=double, is_bounded=bint)
    cdef _solve_loop(self, double gap)
    @cython.locals(allowance=double, first=double)
    cdef bint _take_turns(self, double gap) except -1
    cdef _begin_policies(self)
    cdef bint _iterate_values(self, double allowance, double gap) except -1
    cdef void _start_from(self, double ceiling) noexcept
    cdef bint _started_too_low(self) noexcept
    @cython.locals(placed=int)
    cdef double _order_by_luck(self)
    cdef inline bint _is_exit(self, int edge) noexcept
    cdef _offer_exit(self, int edge)
    cdef _offer(self, int edge, double onward)
    @cython.locals(rows=int, entries=int, widest=int, row=int)
    cdef double _load(self) except -1
    @cython.locals(entry=int, gain=double, leaving=double)
    cdef inline _load_row(self, int row, int action)
    cdef _round_free_nodes(self)
    @cython.locals(place=int, value=double)
    cdef bint _iterate_in_decimals(self, double allowance) except -1
    cpdef bint _spend(self, double steps) except -1
