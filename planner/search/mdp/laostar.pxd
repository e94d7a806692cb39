cimport cython

from planner.search.graph cimport Graph
from planner.search.mdp cimport value_iteration
from planner.search.mdp.value_iteration cimport ValueIteration
from planner.support.vectors cimport Columns, Heap, Ints

cdef int NONE
cdef double UNBOUNDED, _FAR, STEERING, LEAST_RISE, VISIT_WORK

@cython.final
cdef class LAOStar:
    cdef public double[::1] value
    cdef public int[::1] choice, seen_in
    cdef readonly ValueIteration finished
    cdef Graph _graph
    cdef Columns _by_node
    cdef Ints _stack, _tips
    cdef bint _breadth_first
    cdef int _valued, _buried, _round, _expanded_until
    cdef double _tolerance, _work, _weight

    cpdef double work(self)
    cpdef step(self)
    @cython.locals(changed=bint)
    cdef bint _expand_and_back_up(self) except -1
    @cython.locals(changed=bint)
    cdef bint _back_up(self, int node) noexcept
    cdef double _q(self, int action) noexcept
    @cython.locals(bounds=ValueIteration, graph=Graph)
    cdef ValueIteration _iterate_values(self, double tolerance)
    cdef bint _find_tips(self) except -1
    cdef _expand(self, int node)
    cdef _catch_up(self)
    cdef bint _enter(self, int node) noexcept
    cdef _push_outcomes(self, int action)
    cdef bint _has_tip(self) noexcept
    @cython.locals(most_work=double, credit=double, changed=bint)
    cdef _pass_while_it_pays(self)
    @cython.locals(share=double, most_work=double, most_edges=double)
    cdef _expand_batch(self, double iteration_work)
    cdef _reach_outcomes(self, Heap frontier, int action, double regret)
