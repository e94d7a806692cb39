cimport cython

cdef double inf

from planner.games.mcts.judge cimport Judge
from planner.games.mcts.node cimport Node

cdef double UNTRIED_HANDICAP
cdef int BLUNDER_VISITS, _FEW_VISITS
cdef double[::1] _GROWTH, _DOUBT

@cython.final
cdef class Tree:
    cdef readonly Judge judge
    cdef readonly Node root
    cdef public object watcher, report
    cdef public double next_report
    cdef list _leaving
    cdef readonly long long simulations, opened
    cdef readonly Py_ssize_t size, depth
    cdef object _borrowed, _is_terminal, _value_bounds, _priors
    cdef double _exploration
    cdef Py_ssize_t _max_nodes
    cdef bint _prove, _crowded

    @cython.locals(root=Node, child=Node)
    cpdef move_to(self, state)

    cdef Node _find(self, state)

    @cython.locals(root=Node)
    cpdef run(self, long long count, double deadline, Node first=*)

    @cython.locals(node=Node)
    cpdef bint free_some(self) except -1

    cpdef bint is_open(self, Node move) except -1

    @cython.locals(mean=double, judge=Judge)
    cpdef double estimate(self, Node node) noexcept

    cdef inline bint _mean_stands(self, Node node) noexcept

    @cython.locals(node=Node, child=Node, path=list, alpha=double, beta=double, utility=double)
    cdef _simulate(self, Node first, double deadline)

    @cython.locals(
        judge=Judge, child=Node, best=Node, sign=int, guided=bint, reach=double,
        untried=double, bound=double, best_bound=double, may_err=bint, lost=bint,
        closed=bint, blunder=bint, plain=bint,
    )
    cdef Node _select(self, Node node, double alpha, double beta)

    cdef double _growth(self, long long visits) except -1

    @cython.locals(child=Node, left=double)
    cdef Node _roll(self, Node node)

    cdef bint _expand(self, Node node) except -1

    @cython.locals(moves=list, children=list, count=Py_ssize_t, index=Py_ssize_t)
    cdef list _new_children(self, Node node)

    @cython.locals(node=Node)
    cdef Node _new_node(self, action, double prior)

    cdef _open(self, Node parent, Node child)

    @cython.locals(lower=double, upper=double)
    cdef bint _ask_for_bounds(self, Node node) except -1

    @cython.locals(node=Node, child=Node, index=Py_ssize_t)
    cdef _back_up_bounds(self, list path)

    @cython.locals(judge=Judge, node=Node, index=Py_ssize_t, score=double, mean=double, sure=double)
    cdef _back_up(self, list path, double utility)

    @cython.locals(least_visits=cython.longlong)
    cdef _make_room(self)
