cimport cython

from planner.support.limits cimport Limits

@cython.final
cdef class Relevance:
    cdef object _ground
    cdef list _achievers, _needs
    cdef dict _supports

    @cython.locals(
        todo=list, literals=bytearray, actions=bytearray, literal=Py_ssize_t, number=Py_ssize_t
    )
    cpdef tuple find(self, bytearray possible=*, settled=*, goal=*)

@cython.locals(fact=Py_ssize_t)
cdef _note(list achievers, number, change, list read)
