cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.factored.transitions cimport Transitions, satisfies
from planner.replan.improvement.determinisation cimport Operator
from planner.replan.improvement.subproblem cimport Subproblem
from planner.support.vectors cimport Heap, Ints

cdef int OTHERS_TURN

@cython.final
cdef class WindowRepair:
    cdef Subproblem _window
    cdef tuple _aim
    cdef list _operators, _nodes
    cdef dict _cheapest
    cdef object _limits, _effort
    cdef Transitions _transitions
    cdef Exploration _exploration
    cdef double[::1] _prices
    cdef Ints _sources, _offered
    cdef Heap _preferred, _others
    cdef double _bound, _weight, _work, _spent
    cdef int _best

    @cython.locals(
        queue=Heap, cost=double, guided=double, number=int, parent=int, operator=Operator, most_work=double
    )
    cpdef list search(self, double bound, double weight, Py_ssize_t most_states)
    @cython.locals(number=Py_ssize_t, rest=double)
    cdef _visit(self, bytes state, double cost, double guided, int parent, int via)
    @cython.locals(operator=Operator)
    cdef _offer(self, bytes state, double key)
