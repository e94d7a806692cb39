cimport cython

from planner.search.graph cimport Graph
from planner.search.labelling cimport Routes
from planner.search.odds.averages cimport Averages
from planner.search.odds.bounds cimport Bounds

cdef int NONE

@cython.locals(routes=Routes, bounds=Bounds)
cpdef Bounds at_best(Averages averages, double tolerance)
@cython.locals(bounds=Bounds)
cpdef Bounds at_worst(Averages averages, double tolerance, bint hurried=*)
@cython.locals(bounds=Bounds, action=int)
cpdef Bounds chance_of(Averages averages, int[::1] choice, double tolerance)
cdef void _fix(Bounds bounds, int node, double value, int action) noexcept
cdef void _allow_usable(Bounds bounds, int node) noexcept
