cimport cython

from planner.support.vectors cimport Columns

cdef int ALWAYS, RETIRED

@cython.final
cdef class ConditionIndex:
    cdef readonly int size
    cdef public int[::1] literals, start, watched
    cdef Columns _by_literal, _by_condition

    @cython.locals(literal=int)
    cpdef int add(self, condition) except -1
    cpdef retire(self, int number)
    @cython.locals(bits=cython.p_uchar)
    cpdef int first_match(self, bytes state) except -2

cdef bint _holds(const unsigned char *bits, int literal) noexcept

@cython.locals(bits=cython.p_uchar, literal=int)
cpdef bint any_holds(bytes state, clause) except -1

cdef class RuleIndex:
    cdef int _count, _width
    cdef int[::1] _first_block, _first_test, _first_rule, _rules, _facts
    cdef unsigned long long[::1] _keep

    @cython.locals(bits=cython.p_uchar, best=int, place=int, byte=int, fact=int)
    cpdef int first_match(self, bytes state) except -2

    @cython.locals(block=int, place=int, test=int, fact=int, alive=cython.ulonglong)
    cdef int _search(self, int shelf, unsigned char* bits, int best) noexcept
