cimport cython

ctypedef unsigned long long word_t

@cython.final
cdef class Mutexes:
    cdef int count, words
    cdef bint grew
    cdef readonly bint known
    cdef word_t[::1] rows, beside, after

    @cython.locals(literal=int)
    cpdef set excluded_by(self, tuple condition, list literals)
    @cython.locals(literal=int, found=set)
    cpdef set escapes(self, tuple precondition, list achieved, list dead)
    @cython.locals(fact=int, work=cython.longlong)
    cdef bint _reach(self, task, limits) except -1
    @cython.locals(literal=int)
    cdef _find_beside(self, tuple condition)
    @cython.locals(literal=int, condition=tuple)
    cdef Py_ssize_t _try(self, action) except -1
    @cython.locals(fact=int)
    cdef _apply(self, outcome)
    @cython.locals(fresh=word_t)
    cdef void _join(self, int fact) noexcept

cdef bint _has(word_t[::1] bits, int row, int fact) noexcept
@cython.locals(one=word_t)
cdef void _include(word_t[::1] bits, int row, int fact) noexcept
@cython.locals(one=word_t)
cdef void _exclude(word_t[::1] bits, int fact) noexcept
