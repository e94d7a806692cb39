cimport cython

from planner.search.rows cimport Rows
from planner.support.vectors cimport Columns

cdef int NONE, REPEATS, FOLLOWINGS
cdef double UNBOUNDED, OVERSHOOT, LEAST_GAIN, TINY

@cython.final
cdef class Loop:
    cdef public int[::1] first_row, choice, action, first_entry, column
    cdef public double[::1] lower, upper, gain, leaving, chance
    cdef Rows graph
    cdef Columns _by_place, _by_row, _by_entry
    cdef int size, switches, root
    cdef double goal, rounding, error, work, budget, _precision, _gap, _low_enough
    cdef bint _has_failed

    cdef reserve(self, int places, int rows, int entries)
    cdef double work_of(self, int start, int stop) noexcept
    cdef bint descend_until_still(self, double precision, double gap) except -1
    cdef bint prove(self, double gap) except -1
    cdef bint root_is_near_goal(self, double gap) noexcept
    @cython.locals(window=int, moving=bint, start=int, stop=int)
    cdef bint _sweep_until_still(self, bint proving) except -1
    cdef inline double _q(self, int row) noexcept
    cdef inline double _rounded_up(self, double value) noexcept
    @cython.locals(fell=bint, best=int, row=int, place=int, least=double, bar=double)
    cdef bint descend(self, int start, int stop) except -1
    cdef void _follow_choices(self, int start, int stop) noexcept
    @cython.locals(total=double, size=double)
    cdef double excess(self, int row, int place, double[::1] values, double gain) noexcept
    @cython.locals(fell=bint, own=double, least=double, best=int, lowest=double, value=double)
    cdef bint _lower(self, int start, int stop) except -1
