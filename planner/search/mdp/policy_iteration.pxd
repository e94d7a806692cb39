cimport cython

from planner.search.mdp.elimination cimport Factors
from planner.search.mdp.loop cimport Loop
from planner.support.vectors cimport Columns

cdef double LAST_DIGIT, ABOVE, BELOW, CLEAR_GAIN
cdef int ATTEMPTS, ROUNDS, SWEEPS

@cython.final
cdef class PolicyIteration:
    cdef public int[::1] policy
    cdef public double[::1] base, shift, margin
    cdef readonly bint is_stuck
    cdef Loop _loop
    cdef Factors _factors
    cdef Columns _by_place
    cdef double _least_work, _unknown

    cpdef begin(self, double unknown)
    @cython.locals(best=int, least=double, mean=double, leads_on=bint)
    cdef int _steadiest(self, int place) noexcept
    @cython.locals(rounds=int)
    cpdef bint improve(self) except -1
    @cython.locals(is_changed=bint, least=double)
    cdef bint _choose_greedily(self) noexcept
    @cython.locals(is_changed=bint)
    cpdef bint prove(self, double gap) except -1
    cdef bint _is_within(self, double gap) noexcept
    cdef bint _evaluate(self) except -1
    cdef bint _adopt(self) except -1
    cdef inline double _value(self, int place, double side) noexcept
    cdef bint _shift(self, double side) except -1
    cdef bint _passes(self, double side) noexcept
    @cython.locals(size=double)
    cdef void _widen(self, int place) noexcept
    cdef inline double _slack(self, int row, int place, double side) noexcept
    @cython.locals(is_refuted=bint, least=double)
    cdef bint _switch(self) except -1
