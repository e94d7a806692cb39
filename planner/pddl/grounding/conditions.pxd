cimport cython

from planner.support.limits cimport Limits

@cython.final
cdef class Conditions:
    cdef readonly object arithmetic, derived
    cdef readonly Limits limits
    cdef readonly list atoms, names
    cdef readonly int basic_count
    cdef dict _codes, _tries, _joins, _memos, _compared
    cdef object _relations, _derived_predicates

    @cython.locals(codes=dict, terms=tuple, code=int)
    cpdef int code(self, literal, dict binding) except? -3
    @cython.locals(code=int, memo=dict, free=tuple)
    cpdef ground(self, formula, dict binding)
    @cython.locals(code=int, found=set)
    cdef _conjoin(self, tuple parts, bindings)
    @cython.locals(common=set)
    cdef _disjoin(self, list options)
