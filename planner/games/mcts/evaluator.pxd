cimport cython

from planner.games.replay cimport Replayer
from planner.model.cursor cimport Cursor, Moves

cdef double inf
cdef object _MAX, _MIN, _LEAST, _MOST
cdef int PLIES_BETWEEN_CLOCKS

@cython.final
cdef class LeafEvaluator:
    cdef readonly double least, most, even, low, high, best_loss, least_win
    cdef readonly bint wins_first
    cdef readonly object game, abilities
    cdef Replayer replayer
    cdef object _rng, _random, _result, _to_move, _actions, _is_terminal, _utility
    cdef object _evaluation, _playout, _cursor
    cdef public object stop
    cdef Moves _moves
    cdef long long _playout_limit
    cdef double _win_slope, _loss_slope
    cdef bint _dice, _clipped

    cdef check(self, double deadline)

    cpdef double score(self, double utility) noexcept

    cpdef double span(self) noexcept
    cpdef double draw(self) noexcept
    cdef void note_proved(self, double utility) noexcept
    cdef void _widen(self, double utility) noexcept

    @cython.locals(utility=double)
    cdef double sample(self, state, double deadline) except? -1

    @cython.locals(ply=cython.longlong, moves=list)
    cdef double _play_out(self, state, double deadline) except? -1

    @cython.locals(ply=cython.longlong, moves=Moves, side=int)
    cdef double _play_carefully(self, Cursor cursor, double deadline) except? -1

    cdef double uniform(self) except? -1

    @cython.locals(index=Py_ssize_t)
    cdef Py_ssize_t pick(self, Py_ssize_t count) except -1

    cdef int mover(self, state) except -2
    cdef list moves(self, state)
    cdef double utility(self, state) except? -1

    @cython.locals(value=double)
    cdef double _checked(self, answer, str hook, state) except? -1
