cimport cython

cdef double inf

@cython.final
cdef class MctsNode:
    cdef readonly object action, state
    cdef readonly tuple children
    cdef readonly double prior, lower, upper, total, score, mean, error
    cdef readonly long long visits
    cdef readonly int mover, plies
    cdef readonly bint opened

    cdef begin(self, action, double prior, double lower, double upper)
    cpdef double pessimistic(self, int sign) noexcept
    cpdef double optimistic(self, int sign) noexcept

    @cython.locals(child=MctsNode, lower=double, upper=double)
    cdef bint tighten(self) except -1

    @cython.locals(child=MctsNode, best=MctsNode, value=double, haste=double)
    cpdef MctsNode secured(self, double even)

    @cython.locals(
        node=MctsNode, child=MctsNode, size=Py_ssize_t, next_pause=Py_ssize_t, stack=list,
    )
    cdef Py_ssize_t cut_back(self, long long least_visits, pause) except -1

    @cython.locals(node=MctsNode, child=MctsNode, queue=list)
    cdef MctsNode find(self, state, same, Py_ssize_t effort)
