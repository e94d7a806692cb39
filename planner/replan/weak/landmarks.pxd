cimport cython

@cython.final
cdef class Landmarks:
    cdef readonly int[::1] literals
    cdef readonly bytes all
    cdef int goal_count
    cdef object transitions

    @cython.locals(flags=bytearray, place=int, literal=int, is_false=bint)
    cpdef bytes left(self, bytes before, bytes state)
    cdef int count_after(self, bytes before, bytes state, outcome) except -1
