cimport cython

cdef int SIZE

@cython.final
cdef class Novelty:
    cdef int width
    cdef unsigned char[::1] seen
    cdef int[::1] facts

    @cython.locals(group=int, bits=cython.p_uchar, old=cython.p_uchar, count=int, novel=bint, bit=int, gained=int)
    cpdef bint admits(self, bytes state, bytes parent, double estimate) except -1
    @cython.locals(code=Py_ssize_t)
    cdef inline bint _mark(self, Py_ssize_t group, Py_ssize_t first, Py_ssize_t second) noexcept
