cimport cython

from planner.games.minimax.tree cimport GameTree
from planner.model.cursor cimport Cursor
from planner.search.alphabeta cimport AlphaBetaSearch, Frame, Score
from planner.support.limits cimport Limits

@cython.final
cdef class RootSearch:
    cdef readonly object abilities, state, settings
    cdef readonly GameTree tree
    cdef readonly int side
    cdef AlphaBetaSearch _core
    cdef list _legal, _actions

    @cython.locals(root=Frame, core=AlphaBetaSearch, cursor=Cursor, line=list)
    cpdef search(self, int depth, Limits limits, int only=*, bint whole_line=*)
    @cython.locals(root=Frame, beyond=int)
    cdef Frame _attaining(self, Score score, int side)
    cdef Cursor _cursor(self, state)
    @cython.locals(root=Frame, lower=Score, upper=Score)
    cdef tuple _close_in(self, Cursor cursor, int only)
    @cython.locals(root=Frame, tree=GameTree, played=int, left=int, mate=int, side=int, later=int)
    cdef bint _extend(self, list line, int longest, Score score, int depth, Limits limits) except -1

@cython.locals(guess=double)
cdef tuple _bisection(Score lower, Score upper, double draw)
cdef tuple _step(Score lower, Score upper, double draw)
cdef bint _is_proved(Frame root, double least, double most)
cdef list _unrolled(line)
