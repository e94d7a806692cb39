cimport cython

from planner.search.graph cimport Graph
from planner.search.odds.averages cimport Averages
from planner.support.vectors cimport Ints

cdef int NONE

@cython.locals(seen=int[::1])
cpdef Ints reached(Averages averages, int[::1] choice)
cpdef int overestimated(Averages averages, int[::1] choice, double[::1] costs) except -2
@cython.locals(numbers=list, make=object)
cpdef tuple steps_of(Averages averages, int[::1] choice)
cdef _plain(double cost)
