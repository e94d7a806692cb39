cimport cython

from planner.games.replay cimport Replayer
from planner.model.cursor cimport Cursor, Moves

cdef unsigned long long _ALL_BITS
cdef double _LARGEST_EXACT
cdef int _MOST_TAGS
cdef object _MAX, _MIN

@cython.final
cdef class Position:
    cdef object state
    cdef int side
    cdef list actions, priorities

cdef class StateCursor(Cursor):
    cdef object _game, _to_move, _actions, _is_terminal, _utility, _key
    cdef Replayer _replayer
    cdef list _first_actions
    cdef object _abilities, _key_of, _order, _value_bounds
    cdef bint _must_hash
    cdef Position _here
    cdef list _line
    cdef Py_ssize_t _ply
    cdef double _upper
    cdef dict _tags

    cpdef int to_move(self)
    cpdef bint is_terminal(self)
    cpdef double utility(self)
    cpdef double evaluate(self)
    @cython.locals(number=double)
    cdef double _number(self, value, str hook)
    @cython.locals(move=int)
    cpdef list_moves(self, Moves moves, bint selective)
    cpdef list_noisy_moves(self, Moves moves)
    cpdef bint must_respond(self)
    @cython.locals(move=int)
    cdef _offer(self, Moves moves, actions)
    cpdef play(self, int move)
    cpdef undo(self, int move)
    cpdef action(self, int move)
    @cython.locals(hashed=cython.longlong)
    cpdef unsigned long long code(self)
    cpdef key(self)
    cpdef double lower_bound(self)
    cpdef double upper_bound(self)
    cpdef double priority(self, int move)
    @cython.locals(rank=int)
    cdef list _ask_order(self, order)
    cpdef int tag(self, int move)
    cpdef str describe(self)
