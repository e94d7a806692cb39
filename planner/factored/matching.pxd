cimport cython

from planner.factored.arithmetic cimport Field, Layout
from planner.support.vectors cimport Columns

cdef int ALWAYS, RETIRED, RANGES

@cython.final
cdef class RangeTest:
    cdef Layout layout
    cdef Field field
    cdef object wanted
    cdef long long low, high

    cdef bint passes(self, bytes state) except -1

@cython.locals(test=RangeTest, place=Py_ssize_t)
cdef bint _all_pass(list tests, bytes state) except -1

@cython.final
cdef class ConditionIndex:
    cdef readonly int size
    cdef public int[::1] literals, start, watched
    cdef Columns _by_literal, _by_condition
    cdef object _known
    cdef list _ranges

    @cython.locals(literal=int)
    cpdef int add(self, condition, ranges=*) except -1
    cpdef retire(self, int number)
    @cython.locals(bits=cython.p_uchar)
    cpdef int first_match(self, bytes state) except -2
    cdef bint _in_range(self, int number, bytes state) except -1

cdef bint _holds(const unsigned char *bits, int literal) noexcept

@cython.locals(bits=cython.p_uchar, literal=int)
cpdef bint any_holds(bytes state, clause) except -1

cdef class RuleIndex:
    cdef int _count, _width, _least_size
    cdef bint _has_ranges
    cdef list _ranges, _hulls
    cdef int[::1] _first_block, _first_test, _first_rule, _rules, _facts
    cdef unsigned long long[::1] _keep

    @cython.locals(bits=cython.p_uchar, best=int, place=int, byte=int, fact=int)
    cpdef int first_match(self, bytes state) except -2

    @cython.locals(
        bits=cython.p_uchar, block=int, place=int, test=int, fact=int, rule=int, alive=cython.ulonglong
    )
    cdef int _search(self, int shelf, bytes state, int best) except -1
