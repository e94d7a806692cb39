cimport cython

from planner.search.alphabeta cimport Frame, Score

ctypedef unsigned long long bits

cdef Py_ssize_t _WORDS, _INTS, _CODE, _LOWER, _UPPER
cdef Py_ssize_t _LOWER_MATE, _UPPER_MATE, _DEPTH, _MOVE, _FLAGS, _EFFORT
cdef int _LOWER_PROVED, _UPPER_PROVED, _ARCHIVED, _LATEST
cdef bits _ALL_BITS, _SPREAD

@cython.final
cdef class Slots:
    cdef bits[::1] words
    cdef double[::1] reals
    cdef int[::1] ints
    cdef list keys
    cdef Py_ssize_t size, used, crowded
    cdef int shift

    @cython.locals(mixed=bits)
    cdef Py_ssize_t home(self, bits code, int depth) noexcept
    cdef inline int effort(self, Py_ssize_t slot) noexcept
    cdef inline int depth(self, Py_ssize_t slot) noexcept
    cdef inline int move(self, Py_ssize_t slot) noexcept
    cdef inline bint has(self, Py_ssize_t slot, int flag) noexcept
    cdef int archived_depth(self, Py_ssize_t slot) noexcept
    @cython.locals(home=Py_ssize_t, slot=Py_ssize_t)
    cdef Py_ssize_t find(self, bits code, key, int depth) except -2
    cdef Py_ssize_t claim(self, bits code, key, int depth) except -2
    @cython.locals(word=Py_ssize_t)
    cdef adopt(self, Slots source, Py_ssize_t slot, int depth)

@cython.final
cdef class Table:
    cdef Py_ssize_t _capacity
    cdef Slots _slots
    cdef Score _score
    cdef object _stop
    cdef int move
    cdef bint searched_before

    cdef load(self, bits code, key, int depth, Frame frame)
    @cython.locals(proved=bint, at=Py_ssize_t, slots=Slots, score=Score)
    cdef void _apply(self, Py_ssize_t slot, int depth, Frame frame) noexcept
    cdef store(self, bits code, key, int depth, Frame frame, int move, int effort)
    @cython.locals(old=Slots, new=Slots, slot=Py_ssize_t)
    cdef _grow(self)

cdef int _sooner(int mate, int plies) noexcept
