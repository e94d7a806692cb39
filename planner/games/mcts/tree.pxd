cimport cython

cdef double inf

from planner.games.mcts.evaluator cimport LeafEvaluator
from planner.games.mcts.node cimport MctsNode

cdef double UNTRIED_HANDICAP
cdef int BLUNDER_VISITS, _FEW_VISITS
cdef double[::1] _GROWTH, _ERRORS

@cython.final
cdef class MctsTree:
    cdef readonly LeafEvaluator evaluator
    cdef readonly MctsNode root
    cdef public object watcher, report
    cdef public double next_report
    cdef list _leaving
    cdef readonly long long simulations, opened
    cdef readonly Py_ssize_t size, depth
    cdef object _borrowed, _is_terminal, _value_bounds, _priors
    cdef double _exploration
    cdef Py_ssize_t _max_nodes
    cdef bint _prove, _crowded

    @cython.locals(root=MctsNode, child=MctsNode)
    cpdef move_to(self, state)

    cdef MctsNode _find(self, state)

    @cython.locals(root=MctsNode)
    cpdef run(self, long long count, double deadline, MctsNode first=*)

    @cython.locals(node=MctsNode)
    cpdef bint free_some(self) except -1

    cpdef bint is_open(self, MctsNode move) except -1

    @cython.locals(mean=double, evaluator=LeafEvaluator)
    cpdef double estimate(self, MctsNode node) noexcept

    cdef inline bint _mean_stands(self, MctsNode node) noexcept

    @cython.locals(
        node=MctsNode, child=MctsNode, path=list, alpha=double, beta=double, utility=double,
    )
    cdef _simulate(self, MctsNode first, double deadline)

    @cython.locals(
        evaluator=LeafEvaluator, child=MctsNode, best=MctsNode, sign=int, guided=bint, reach=double,
        span=double, untried=double, bound=double, best_bound=double, may_err=bint, lost=bint,
        closed=bint, blunder=bint, plain=bint,
    )
    cdef MctsNode _select(self, MctsNode node, double alpha, double beta)

    cdef double _growth(self, long long visits) except -1

    @cython.locals(child=MctsNode, left=double)
    cdef MctsNode _roll(self, MctsNode node)

    cdef bint _expand(self, MctsNode node) except -1

    @cython.locals(moves=list, children=list, count=Py_ssize_t, index=Py_ssize_t)
    cdef list _new_children(self, MctsNode node)

    @cython.locals(node=MctsNode)
    cdef MctsNode _new_node(self, action, double prior)

    cdef _open(self, MctsNode parent, MctsNode child)

    @cython.locals(lower=double, upper=double)
    cdef bint _ask_for_bounds(self, MctsNode node) except -1

    @cython.locals(node=MctsNode, child=MctsNode, index=Py_ssize_t)
    cdef _back_up_bounds(self, list path)

    @cython.locals(
        evaluator=LeafEvaluator, node=MctsNode, index=Py_ssize_t, score=double, mean=double,
        sure=double,
    )
    cdef _back_up(self, list path, double utility)

    @cython.locals(least_visits=cython.longlong)
    cdef _make_room(self)
