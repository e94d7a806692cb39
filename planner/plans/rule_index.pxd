cimport cython

cdef class RuleIndex:
    cdef int _count, _width, _unconditional, _size
    cdef int[::1] _literal, _end, _least, _rule

    @cython.locals(
        previous=list, path=list, number=int, shared=Py_ssize_t, depth=Py_ssize_t, node=int
    )
    cdef _insert(self, list paths, list literals, int[::1] trail)

    @cython.locals(bits=cython.p_uchar, best=int, node=int, literal=int, value=int)
    cpdef int first_match(self, bytes state) except -2
