cimport cython

from planner.games.minimax.ordering cimport MoveOrder
from planner.games.minimax.table cimport Table
from planner.support.limits cimport Limits
from planner.model.cursor cimport Cursor, Moves
from planner.search.alphabeta cimport Frame, Score, SearchTree
from planner.search.chance cimport Expectation

cdef int _MATE, _UNLIMITED, _QUIESCENCE_PLIES, _CHANCE_RUN, _NULL_WINDOW_DEPTH
cdef int _PROBE_TRIAL, _PROBES_PER_CUT
cdef double _TOLERANCE

@cython.final
cdef class Visit:
    cdef int depth, run, move, place, first, sort_at, store_as
    cdef unsigned long long code
    cdef bint free
    cdef object key
    cdef long long nodes_before

    cdef name(self)

cdef class GameTree(SearchTree):
    cdef readonly Cursor cursor
    cdef public int root_move
    cdef readonly long long nodes, leaves
    cdef readonly bint met_chance
    cdef double _floor, _ceiling, _draw
    cdef bint _prunes, _quick, _evaluates, _quiesces, _responds, _null_windows, _star2
    cdef bint _caches_leaves, _uses_utility_bounds, _uses_value_bounds
    cdef long long _probes, _probe_cuts, _probe_chances, _stride, _next_check, _most_nodes
    cdef int _only
    cdef object _stop, _cursor_kind
    cdef Table _table
    cdef MoveOrder _order
    cdef set _on_path
    cdef Limits _limits
    cdef Moves _moves
    cdef Visit _visit
    cdef list _visits
    cdef Score _score

    @cython.locals(cursor=Cursor, visit=Visit, table_first=bint, hint=int)
    cpdef enter(self, Frame frame)
    cdef _check_limits(self)
    cpdef start(self, Cursor cursor, int depth, Limits limits, int only)
    @cython.locals(moves=Moves, at=int)
    cpdef list actions_of(self, Cursor cursor)
    @cython.locals(moves=Moves)
    cdef _list_one_move(self, Frame frame, int side)
    cdef _take_over(self, GameTree earlier)
    @cython.locals(visit=Visit, side=int)
    cdef _open(self, Frame frame, int hint)
    @cython.locals(side=int)
    cdef int _mover(self) except -2
    cdef _list_moves(self, Frame frame, int side)
    @cython.locals(moves=Moves, kept=int, at=int, move=int, probability=double, total=double)
    cdef _keep_possible_events(self)
    cdef double _checked(self, double value, str hook) except? -0.5
    cdef int _mate_score(self, double value, int ply) noexcept
    @cython.locals(lower=double, upper=double)
    cdef _apply_bounds(self, Frame frame)
    @cython.locals(cursor=Cursor, visit=Visit, estimate=Score, value=double, side=int)
    cdef _cut_off(self, Frame frame)
    cdef int _look_up(self, Frame frame) except -2
    cdef int _table_depth(self) noexcept
    cdef _mark_path(self)
    @cython.locals(moves=Moves, visit=Visit, expectation=Expectation, at=int)
    cdef _open_chance(self, Frame frame)
    cdef bint _probing_pays(self) noexcept
    @cython.locals(visit=Visit, first=int)
    cpdef arrange(self, Frame frame)
    @cython.locals(visit=Visit, parent=Visit)
    cpdef descend(self, Frame frame, Frame child)
    @cython.locals(visit=Visit, nodes=cython.longlong, move=int, effort=int)
    cpdef leave(self, Frame frame)
    @cython.locals(visit=Visit, best=int, to_beat=Score)
    cdef int _close(self, Frame frame) except -2
    cpdef label(self, Frame frame)
    cpdef action(self, int index)
