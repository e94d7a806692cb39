cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.replan.weak.open_lists cimport OpenLists
from planner.factored.matching cimport ConditionIndex

cdef int UNNEEDED, SERVED, PLANNED

@cython.final
cdef class WeakSearch:
    cdef object dead_ends, space, task, avoid
    cdef Exploration exploration
    cdef OpenLists open_lists
    cdef bytearray useful
    cdef tuple aim
    cdef list solved
    cdef set followed
    cdef dict leaps, leapt, reached_by, estimates, choices
    cdef object dominated
    cdef public object landmarks
    cdef public tuple enough
    cdef int lessons
    cdef double passed
    cdef bint retries, cautious
    cdef public bint only_certain, only_leaps
    cdef public object guide
    cdef readonly bytes start, end
    cdef readonly list expanded
    cdef readonly bint arrived, exhausted, avoided

    cpdef bint run(self, double budget) except -1
    cdef _enter(self, bytes state, step, int times=*)
    cdef _leap(self, step, bytes state)
    cdef bint _allowed(self, bytes state, action) except -1
    @cython.locals(index=ConditionIndex)
    cdef bint _arrives(self, bytes state) except -1
    cdef double _estimate(self, bytes state) except -1
    cdef _visit(self, bytes state, step)
    @cython.locals(number=int, times=double)
    cdef list _expand(self, bytes state, double estimate)
    @cython.locals(place=int)
    cdef inline bint _may_serve(self, int action) noexcept
    @cython.locals(fact=int, merit=int)
    cdef int _merit(self, int action, outcome) except -1
    cdef inline int _merit_of(self, int action, int literal) noexcept
