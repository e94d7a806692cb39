cimport cython

from planner.support.vectors cimport Ints

cdef int PAIR_BYTES

@cython.final
cdef class Novelty:
    cdef int width
    cdef dict facts_seen
    cdef bytearray pairs_seen
    cdef Ints facts

    cpdef clear(self)
    @cython.locals(seen=bytearray, novel=bint, fresh=int)
    cpdef bint admits(self, bytes state, bytes parent, double estimate) except -1
    @cython.locals(novel=bint, bit=int)
    cdef bint _has_new_pair(self, bytes state, bytes parent, int group) except -1
    @cython.locals(code=Py_ssize_t)
    cdef inline bint _mark(self, Py_ssize_t group, Py_ssize_t first, Py_ssize_t second) except -1

cdef int _gained(bytes state, bytes parent, Py_ssize_t place) noexcept
