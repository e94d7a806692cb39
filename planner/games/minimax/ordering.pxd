cimport cython

from planner.model.cursor cimport Cursor, Moves

cdef int _PLIES, _MOST_TAGS, _FEW_MOVES
cdef double _MEMORY

cdef int _record(int tag, int side) noexcept

@cython.final
cdef class MoveOrder:
    cdef bint previous, learns, _game, _history, _has_records
    cdef double _killer_bonus
    cdef int[::1] _killer, _older_killer
    cdef double[::1] _cuts, _work, _usual_nodes

    cdef _make_records(self)
    @cython.locals(at=int)
    cdef bint promote(self, Moves moves, int first, int move) noexcept
    @cython.locals(at=int, gap=int, move=int, weight=double)
    cdef sort(self, Cursor cursor, Moves moves, int first, int ply, int side)
    @cython.locals(at=int)
    cdef _sort_many(self, Moves moves, int first)
    @cython.locals(bonus=double, record=int, cuts=double, work=double)
    cdef double _bonus(self, int tag, int ply, int side) noexcept
    @cython.locals(at=int, tag=int, record=int, work=double)
    cdef learn(self, Cursor cursor, Moves moves, int first, int cut, int ply, int side)
