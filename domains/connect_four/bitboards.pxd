cimport cython

from planner.model.cursor cimport Cursor, Moves

ctypedef unsigned long long word_t

ctypedef fused bits:
    word_t
    object

cdef word_t _ALL_BITS, _MULTIPLIER, _INCREMENT

# Without a clause, Cython asks for an error after every call. Functions that give Python's
# integers pass errors on in spite of `noexcept`.
cpdef int win_score(int empty_cells) noexcept
cdef bits _fours(bits own, int step) noexcept
cdef bint _has_four(bits own, int height) except -1
cdef bits _gaps(bits own, int step) noexcept
cdef bits _threats(bits own, bits empty, int height) noexcept
@cython.locals(total=int)
cdef int _count(bits cells) except -1
@cython.locals(lead=int)
cdef double _estimate(bits mover, bits stones, bits board, bits middle, int height) except? -0.5
cdef bits _look_ahead(bits playable, bits chances, bits danger, int left, Scores scores) noexcept
cdef int _follow_up(
    bits mover, bits stones, bits danger, bits board, bits bottom, bits tops, int height, int left
) except 2
@cython.locals(scores=Scores)
cdef tuple _score_bounds(
    bits mover, bits stones, bits board, bits bottom, bits tops, int height, int left
)
cdef double _off_centre(int column, int width) noexcept
@cython.locals(promise=int, most=int)
cdef int _promise(
    bits own, bits stones, bits cell, bits chances, bits danger, bits board, bits bottom, bits tops,
    int height, int left
) except? -9999999
@cython.locals(side=int, column=int)
cdef int _random_game(
    bits mover, bits stones, bits board, int width, int height, int left, word_t seed
) except? -9999999

@cython.final
cdef class Scores:
    cdef int least, most

    cdef void cap(self, int followed_up) noexcept

cdef class Board:
    cdef readonly int width, height, cells
    cdef readonly bint fits_word
    cdef readonly list columns
    cdef readonly object all, bottom, middle, tops
    cdef word_t _all_word, _bottom_word, _tops_word

    @cython.locals(word=word_t, at=int, step=int)
    cpdef list open_columns(self, stones)
    @cython.locals(own=word_t, word=word_t, whole=word_t, cell=word_t)
    cpdef tuple after(self, mover, stones, int column)
    cpdef drop(self, stones, int column)
    @cython.locals(height=int, left=int)
    cpdef double promise(self, mover, stones, int plies, int column)
    @cython.locals(own=word_t, word=word_t, board=word_t, bottom=word_t, left=int, height=int)
    cpdef tuple score_bounds(self, mover, stones, int plies)
    @cython.locals(word=word_t, mover_word=word_t, left=int)
    cpdef int random_game(self, mover, stones, int plies, word_t seed)

cdef class WordCursor(Cursor):
    cdef int _width, _height, _left, _side
    cdef word_t _all, _bottom, _middle, _tops, _first_column, _mover, _stones, _worthwhile
    cdef word_t _chances, _danger
    cdef Scores _scores

    cdef word_t _column(self, int move) noexcept
    @cython.locals(empty=word_t, playable=word_t)
    cdef word_t _look_ahead(self) noexcept
    cpdef int to_move(self)
    cpdef bint is_terminal(self)
    cpdef double utility(self)
    cpdef double evaluate(self)
    @cython.locals(move=int, cells=word_t)
    cpdef list_moves(self, Moves moves, bint selective)
    cpdef play(self, int move)
    cpdef undo(self, int move)
    cpdef action(self, int move)
    cpdef unsigned long long code(self)
    cpdef double lower_bound(self)
    cpdef double upper_bound(self)
    cpdef int tag(self, int move)
    @cython.locals(cell=word_t)
    cpdef double priority(self, int move)
