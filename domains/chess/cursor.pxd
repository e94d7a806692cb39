cimport cython

from domains.chess.layout cimport Layout
from planner.model.cursor cimport Cursor, Moves

cdef int EMPTY, PAWN, KNIGHT, BISHOP, QUEEN, KING, BLACK, KIND, OFF_BOARD
cdef int TURN_CELL, CASTLING_CELL, EN_PASSANT_CELL
cdef double[::1] _WEIGHTS

cdef class ChessCursor(Cursor):
    cdef Layout _layout
    cdef bytearray _cells
    cdef list _keys
    cdef int _kinds
    cdef bint _quiesces
    cdef Moves _scratch

    cpdef int to_move(self)
    cpdef bint is_terminal(self)
    cpdef double utility(self)
    @cython.locals(total=double, amount=double, amounts=tuple, index=int)
    cpdef double evaluate(self)
    cdef bint _has_move(self)
    @cython.locals(knights=int, colours=int, cell=int, kind=int)
    cdef bint _lacks_material(self)
    @cython.locals(
        layout=Layout, side=int, king=int, origin=int, piece=int, index=int, target=int, victim=int
    )
    cpdef list_moves(self, Moves moves, bint selective)
    @cython.locals(
        side=int, step=int, ahead=int, target=int, victim=int, possible=bint, promotion=int
    )
    cdef _list_pawn_moves(self, Moves moves, int origin, int king)
    @cython.locals(rights=int, step=int, target=int)
    cdef _list_castlings(self, Moves moves, int king)
    @cython.locals(cells=bytearray, piece=int, taken=int, victim=int, guarded=int, attacker=int)
    cdef bint _is_safe(self, int origin, int target, int king)
    cdef int _taken_cell(self, int origin, int target)
    @cython.locals(king=int, move=int)
    cpdef list_noisy_moves(self, Moves moves)
    cpdef bint must_respond(self)
    @cython.locals(
        cells=bytearray, side=int, origin=int, target=int, promotion=int, piece=int, rights=int,
        corner=int,
    )
    cpdef play(self, int move)
    cdef _end_castling(self, int cell)
    @cython.locals(side=int, cell=int, beside=bint)
    cdef _allow_en_passant(self, int pawn, int passed)
    @cython.locals(position=bytes, cell=int)
    cpdef undo(self, int move)
    cpdef action(self, int move)
    cpdef unsigned long long code(self)
    cpdef key(self)
    cpdef double priority(self, int move)
    cpdef int tag(self, int move)
