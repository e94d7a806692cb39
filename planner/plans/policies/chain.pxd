cimport cython

from planner.plans.policies.equations cimport Equations, Wides
from planner.support.limits cimport Limits
from planner.support.vectors cimport Ints

@cython.final
cdef class Chain:
    cdef readonly int goal
    cdef Limits limits
    cdef int[::1] first, target, part, sure, _place
    cdef double[::1] cost
    cdef Wides chance, chances, _spent
    cdef readonly Ints order, ends
    cdef Equations _equations

    @cython.locals(count=int, state=int, branch=int, target=int, chance=double, cost=double)
    cdef _read(self, rows)
    @cython.locals(low=int[::1], tried=int[::1], stack=Ints, path=Ints, root=int)
    cdef _find_parts(self)
    cpdef double probability(self, int state) except -1
    cpdef double expected_cost(self, int state) except -1
    @cython.locals(mean=Wides)
    cpdef double arriving_cost(self, int state) except -1
    cdef int _known(self, int state) except -1
    @cython.locals(is_sure=bint, has_hope=bint, has_cost=bint, own=int, branch=int)
    cdef _settle(self, int part, int begin, int end)
    @cython.locals(branch=int)
    cdef void _price(self, int state, int own) noexcept
