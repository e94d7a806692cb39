cimport cython

from planner.support.limits cimport Limits
from planner.support.vectors cimport Columns, Heap, Ints

cdef double STEP, ACCURACY

@cython.final
cdef class Wides:
    cdef public double[::1] mantissa
    cdef public int[::1] exponent
    cdef Columns _columns

    cpdef fit(self, int size)
    cpdef void put(self, int place, double mantissa, int exponent) noexcept
    cpdef void add(self, int place, double mantissa, int exponent) noexcept
    cpdef void add_product(self, int place, Wides one, int at, Wides other, int by) noexcept
    cpdef void put_quotient(self, int place, Wides one, int at, Wides other, int by) noexcept
    cpdef double real(self, int place) noexcept

cdef double _scaled(double mantissa, int exponent) noexcept

@cython.final
cdef class Equations:
    cdef Limits limits
    cdef public double effort
    cdef public int[::1] first, length, room, place_of, entries, last_link
    cdef public int[::1] target, source, earlier_link
    cdef Columns _by_state, _by_move, _by_link
    cdef Wides weight, share, leaving, total, values
    cdef Ints _pivots
    cdef Heap _queue
    cdef int size, _moves, _links

    cdef reset(self, int size)
    cdef int move(self, int state, int target) except -1
    cdef void mark(self, int state, bint changing) noexcept
    cdef _relocate(self, int state)
    cdef void _copy(self, int old, int new) noexcept
    @cython.locals(budget=double, passed=int, turn=int, state=int, place=int)
    cdef solve(self)
    cdef double _work(self, int state) noexcept
    cdef _eliminate(self, double budget)
    cdef void _add_up(self, int state) noexcept
    cdef _bypass(self, int state)
    @cython.locals(
        gained=double[::1], left=double[::1], staying=double[::1], low=double, high=double,
        gain=double, out=double, stay=double, turn=int, place=int,
    )
    cdef bint _iterate(self, double budget) except -1
