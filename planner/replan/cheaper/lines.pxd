cimport cython

from planner.factored.transitions cimport Transitions, satisfies
from planner.replan.cheaper.legs cimport Leg

@cython.final
cdef class Course:
    cdef readonly bytes start
    cdef readonly tuple end
    cdef Transitions _transitions
    cdef object _dead_ends, _space, _effort

    @cython.locals(leg=Leg)
    cpdef list states(self, list line)
    @cython.locals(leg=Leg, place=Py_ssize_t)
    cpdef list moves(self, list line)
    cdef bint _is_fatal(self, bytes state, Leg leg) except -1
    @cython.locals(leg=Leg)
    cpdef tuple without(self, list line, Py_ssize_t place, bytes state)
    @cython.locals(leg=Leg, place=Py_ssize_t)
    cpdef list without_needless(self, list line)
    @cython.locals(leg=Leg, needed=set, fact=int)
    cpdef tuple needed_for(self, list rest, list states)
