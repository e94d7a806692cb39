cimport cython

cdef int EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, BLACK, KIND, OFF_BOARD
cdef int TURN_CELL, CASTLING_CELL, EN_PASSANT_CELL
cdef int CAPTURES, THREATS, FORWARD, BACKWARD, CLASS_GAP, FULL_ARMY
cdef int[::1] WORTH, RAYS, JUMPS

@cython.locals(
    square=int, kind=int, cells=bytearray, black=cython.ulonglong, pieces=cython.ulonglong,
    castling=cython.ulonglong,
)
cpdef bytes position_of(board)

cdef int cell_of(int square) noexcept
@cython.locals(file=int, rank=int)
cdef int centrality(int cell) noexcept
cdef int distance(int first, int second) noexcept
cdef int own_rank(int cell, int side) noexcept

@cython.final
cdef class Layout:
    cdef bytearray memory
    cdef unsigned char[::1] cells, reached
    cdef int side

    @cython.locals(piece=int, kind=int, count=int, index=int, step=int, target=int)
    cdef int reach(self, int cell) except -1
    @cython.locals(index=int, cell=int, step=int, kind=int, best=int, cheapest=int, behind=int)
    cdef int cheapest_attacker(self, int target, int side) except -2
    @cython.locals(piece=int, victim=int, gain=int, reply=int)
    cdef int exchange(self, int origin, int target) except? -99999
    @cython.locals(cell=int, step=int)
    cdef int king(self, int side) except -1
    cpdef bint in_check(self) except -1
    @cython.locals(origin=int, target=int, index=int, piece=int, victim=int, promotion=int, king=int)
    cpdef list noisy_moves(self)
    @cython.locals(king=int, origin=int, piece=int, needed=bint, index=int)
    cpdef bint surely_has_move(self) except -1
    @cython.locals(files=int, ranks=int, piece=int, enemy=int, trapped=bint, index=int, cell=int)
    cdef bint _traps(self, int origin, int target, int king) except -1
    @cython.locals(
        king=int, index=int, origin=int, target=int, priority=int, count=cython.longlong
    )
    cpdef list ordered(self, moves, int kinds)
    @cython.locals(king=int, points=int, group=int, gains=bint)
    cdef double priority(self, int move, int kinds)
    @cython.locals(
        piece=int, victim=int, gain=int, advance=int, promise=int, threat=int, attacker=int
    )
    cdef int _priority(self, int origin, int target, int promotion, int king, int kinds) except? -1
    @cython.locals(piece=int, victim=int, worst=int, index=int, cell=int, prey=int)
    cdef int _threat(self, int origin, int target, int king, bint safe) except -1
    @cython.locals(
        material=int, centre=int, mobility=int, pairs=int, weak=int, passed=int, attack=int,
        army=int, white_king=int, black_king=int, bishops=int, cell=int, piece=int, kind=int,
        side=int, sign=int, index=int, target=int, middle=double, shelter=int, activity=int,
    )
    cpdef tuple features(self)
    cdef bint _has_pawn(self, int cell, int step, int side) except -1
    @cython.locals(file=int)
    cdef bint _is_weak(self, int cell, int side) except -1
    @cython.locals(step=int)
    cdef bint _is_passed(self, int cell, int side) except -1
    @cython.locals(step=int, shelter=int, index=int, cell=int)
    cdef int _shelter(self, int king, int side) except? -99
