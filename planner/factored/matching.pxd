cimport cython

cdef int RETIRED

@cython.final
cdef class ConditionIndex:
    cdef readonly int size
    cdef int[::1] literals, start, watched

    @cython.locals(literal=int)
    cpdef int add(self, condition) except -1
    cpdef retire(self, int number)
    @cython.locals(bits=cython.p_uchar)
    cpdef int first_match(self, bytes state) except -2

cdef bint _holds(const unsigned char *bits, int literal) noexcept

@cython.locals(bits=cython.p_uchar, literal=int)
cpdef bint any_holds(bytes state, clause) except -1
