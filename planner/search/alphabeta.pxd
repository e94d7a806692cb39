cimport cython

from planner.search.chance cimport Expectation

cdef int _BEYOND
cdef double _INFINITY

@cython.final
cdef class Score:
    cdef public double value
    cdef public int mate
    cdef public bint proved

    cdef void set(self, double value, int mate, bint proved) noexcept
    cdef void copy(self, Score other) noexcept
    cdef bint beats(self, Score other, int side) noexcept
    cdef bint improve(self, Score other, int side) noexcept

@cython.final
cdef class Frame:
    cdef readonly Score alpha, beta, lower, upper, best, hope
    cdef readonly int ply, side, count, index, best_index
    cdef readonly object line
    cdef Expectation expectation
    cdef readonly bint prunes, null_windows, on_null_window, retrying, probe

    cdef void reset(self) noexcept
    cdef void open(self, int side, int count) noexcept
    cdef bint offer(self, Score sure, Score possible) noexcept
    cdef void at_least(self, Score score) noexcept
    cdef void at_most(self, Score score) noexcept
    cpdef bint is_exact(self) noexcept
    cdef bint is_settled(self) noexcept
    cdef bint has_null_window(self) noexcept

cdef class SearchTree:
    cpdef enter(self, Frame frame)
    cpdef descend(self, Frame frame, Frame child)
    cpdef leave(self, Frame frame)
    cpdef label(self, Frame frame)

@cython.final
cdef class AlphaBetaSearch:
    cdef readonly SearchTree tree
    cdef list _frames

    @cython.locals(frame=Frame, child=Frame)
    cpdef Frame search(self, Score alpha=*, Score beta=*)
    @cython.locals(frame=Frame)
    cdef Frame _fresh_frame(self, int ply)
    cdef void _narrow_window(self, Frame frame, Frame child) noexcept
    cdef void _use_null_window(self, Frame frame, Frame child) noexcept
    cdef bint _needs_re_search(self, Frame frame, Frame child, Score sure) noexcept
    @cython.locals(sure=Score, possible=Score)
    cdef _back_up(self, Frame frame, Frame child)
    @cython.locals(sure=Score, attained=bint)
    cdef void _conclude(self, Frame frame) noexcept
    cdef _narrow_by_chance(self, Frame frame, Expectation expectation, Frame child)
    @cython.locals(lower=Score, upper=Score)
    cdef _back_up_by_chance(self, Frame frame, Expectation expectation, Frame child)
