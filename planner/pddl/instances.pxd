cimport cython

from planner.limits cimport Limits

cdef class Lookup:
    cdef object trie
    cdef tuple terms
    cdef int negated

    @cython.locals(level=dict, code=int)
    cdef int code(self, tuple row) except? -3

cdef class Template:
    cdef list fixed, lookups

cdef class Instantiator:
    cdef Limits limits
    cdef list numbers
    cdef long long[::1] required, effected
    cdef long long stamp, effect_stamp

    @cython.locals(code=int, lookup=Lookup, literals=list, more=tuple)
    cpdef tuple precondition(self, Template template, rest, tuple row)
    cdef bint _require(self, int code, list literals) except -1
    @cython.locals(code=int, lookup=Lookup, literals=list)
    cdef _outcome(self, Template template, tuple row, cost)
    @cython.locals(row=tuple, number=Py_ssize_t, opening=str, prices=list)
    cpdef add_actions(
        self, list actions, str name, schema, list rows, Template precondition, rest,
        list effects, costs
    )

@cython.locals(number=Py_ssize_t)
cdef _merge(list outcomes, outcome)
