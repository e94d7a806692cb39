cimport cython

@cython.final
cdef class Moves:
    cdef int size, capacity
    cdef int[::1] moves
    cdef double[::1] weights

    cpdef add(self, int move, double probability=*)
    cdef _grow(self)

cdef class Cursor:
    cpdef int to_move(self)
    cpdef bint is_terminal(self)
    cpdef double utility(self)
    cpdef double evaluate(self)
    cpdef list_moves(self, Moves moves, bint selective)
    cpdef list_noisy_moves(self, Moves moves)
    cpdef bint must_respond(self)
    cpdef play(self, int move)
    cpdef undo(self, int move)
    cpdef action(self, int move)
    cpdef unsigned long long code(self)
    cpdef key(self)
    cpdef double lower_bound(self)
    cpdef double upper_bound(self)
    cpdef double priority(self, int move)
    cpdef int tag(self, int move)
    cpdef str describe(self)
