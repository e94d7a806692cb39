cimport cython

cdef class RuleIndex:
    cdef int _count, _width
    cdef int[::1] _first_block, _first_test, _first_rule, _rules, _facts
    cdef unsigned long long[::1] _keep

    @cython.locals(bits=cython.p_uchar, best=int, place=int, byte=int, fact=int)
    cpdef int first_match(self, bytes state) except -2

    @cython.locals(block=int, place=int, test=int, fact=int, alive=cython.ulonglong)
    cdef int _search(self, int shelf, unsigned char* bits, int best) noexcept
