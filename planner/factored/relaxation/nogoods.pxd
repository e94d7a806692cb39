cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.factored.relaxation.graph cimport RelaxedGraph

cdef int UNREACHED, REACHED, FATAL, ASSUMED

@cython.final
cdef class NogoodFinder:
    cdef Exploration exploration
    cdef RelaxedGraph graph
    cdef signed char[::1] status
    cdef int[::1] trail
    cdef int size

    @cython.locals(literal=int)
    cpdef list clause(self, list literals)
    @cython.locals(harmless=bint, done=int, number=int, operator=int)
    cdef bint _grant(self, int literal) except -1
    cdef inline bint _supply(self, int operator) noexcept
