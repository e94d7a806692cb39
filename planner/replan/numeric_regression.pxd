cimport cython

from planner.factored.arithmetic cimport Layout
from planner.factored.transitions cimport satisfies

@cython.locals(bounds=tuple)
cdef bint _all_hold(dict ranges, Layout layout, bytes state) except -1
@cython.locals(bounds=tuple, grew=bint)
cdef bint _carry(dict ranges, dict wanted, dict changed, list declared) except -1
@cython.locals(old=tuple)
cdef bint _narrow(dict ranges, tuple bounds, list declared) except -1
