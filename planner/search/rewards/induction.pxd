cimport cython

from planner.search.rewards.process cimport Process
from planner.support.vectors cimport Ints

cdef int NONE, FOLLOWINGS, WEIGHING
cdef double UNBOUNDED

@cython.final
cdef class Induction:
    cdef readonly int[::1] choice
    cdef readonly Ints changes
    cdef readonly double lower, upper
    cdef Process _process
    cdef double[::1] _value, _next
    cdef double _discount, _least, _most, _size
    cdef int _first

    @cython.locals(onward=double)
    cdef inline double _q(self, int action, double discount) noexcept
    @cython.locals(held=int, best=int, value=double, bar=double, least=double, most=double)
    cdef _back_up(self, int steps_left)
    cdef void _follow_choices(self) noexcept
    @cython.locals(value=double)
    cdef void _sweep_in_place(self, bint weighing) noexcept
    @cython.locals(least=double, can_end=bint)
    cdef bint _start_low(self) noexcept
    cdef double _at_the_root(self) noexcept
    @cython.locals(passes=int)
    cpdef solve_horizon(self, int horizon)
    cpdef bint solve_by_span(self, double tolerance) except -1
