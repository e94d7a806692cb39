cimport cython

from planner.search.expansion cimport Expander
from planner.search.rows cimport Rows
from planner.support.vectors cimport Ints

cdef int NONE
cdef double LAST_DIGIT, _LARGEST, _SUM_TOLERANCE, _LEAST_CHANCE

cdef class RewardExpander(Expander):
    cdef object _reward, _table

    cdef double _cost_of(self, state, action, outcome) except? -1
    cdef _add_chances(self, Rows rows, state, action)
    @cython.locals(total=double, chance=double, reward=double)
    cdef bint _add_entries(self, Rows rows, entries) except -1

cdef class Process(Rows):
    cdef public int[::1] allowed
    cdef public bint draws
    cdef readonly bint has_gains, has_losses
    cdef readonly double largest, rounding
    cdef Expander expander
    cdef double _weight, _prize
    cdef int _listed, _depth, _layer_end

    @cython.locals(total=double, mean=double, size=double, first=int, end=int)
    cdef void _remove_self_loop(self, int node, int action) noexcept
    @cython.locals(first=int)
    cpdef expand(self, int node)
    cpdef bint list_within(self, double depth=*, double most_edges=*) except -1
    @cython.locals(node=int)
    cpdef list_along(self, policy)
    @cython.locals(node=int)
    cpdef forbid(self, list nodes)
    cpdef bint is_end(self, int node) noexcept
    cpdef bint keep_safe(self) except -1
    cpdef int first_among(self, int node, int[::1] actions) noexcept
    cdef _avoid(self, Ints lost, int[::1] actions)
    cdef _drop(self, int action, int[::1] actions, Ints lost)
    @cython.locals(actions=int[::1])
    cpdef endless(self, double least=*, double most=*)
    @cython.locals(component=int[::1], lost=Ints, is_changed=bint)
    cpdef keep_endless(self, int[::1] actions)
    @cython.locals(nodes=Ints, seen=int[::1], node=int, found=dict)
    cpdef dict choices(self, int[::1] choice, bint everywhere)
