cimport cython

cdef long long _FIRST_TRIES, _FIRST_MOVES, _WIDEST_GAP, _LINE_TRIES, _DOUBTFUL_TRIES

@cython.final
cdef class Replayer:
    cdef object _game, _result, _key
    cdef bint _trusted, _never_alike
    cdef long long _wait, _replayed

    cpdef result(self, state, action)
    cdef _follow(self, state, line, long long tries)
    cdef _steady_utility(self, state, long long tries)
    cdef _replay(self, state, action, after, long long tries)
    cdef bint _alike(self, first, second) except -1
