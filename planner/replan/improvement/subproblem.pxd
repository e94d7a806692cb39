cimport cython

from planner.factored.transitions cimport Transitions, satisfies
from planner.replan.improvement.determinisation cimport Operator

@cython.final
cdef class Subproblem:
    cdef readonly bytes start
    cdef readonly tuple end
    cdef readonly dict ranges
    cdef bint _has_numbers
    cdef Transitions _transitions
    cdef object _dead_ends, _space, _effort, _within

    cpdef bint is_end(self, bytes state) except -1
    @cython.locals(operator=Operator)
    cpdef list states(self, list plan)
    @cython.locals(operator=Operator, place=Py_ssize_t)
    cpdef list steps(self, list plan)
    cdef bint _is_fatal(self, bytes state, Operator operator) except -1
    @cython.locals(operator=Operator)
    cpdef tuple without(self, list plan, Py_ssize_t place, bytes state)
    @cython.locals(operator=Operator, place=Py_ssize_t)
    cpdef list eliminated(self, list plan)
    @cython.locals(operator=Operator, needed=set, fact=int)
    cdef tuple _needed_for(self, list rest, list states)
