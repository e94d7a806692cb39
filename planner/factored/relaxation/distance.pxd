cimport cython

from planner.factored.relaxation.repetitions cimport Reading, Repetitions

cdef int DEEPEST
cdef double VAST

cdef class Distance(Repetitions):
    cdef tuple goal
    cdef dict bodies

    cpdef double estimate(self, bytes state) except -1
    @cython.locals(literal=int, total=double)
    cdef double _of_all(self, tuple literals, int depth) except -1
    @cython.locals(reading=Reading, least=double)
    cdef double _of_false(self, int literal, int depth) except -1
