cimport cython

@cython.final
cdef class Operator:
    cdef readonly object action, outcome, relaxed, kind
    cdef readonly tuple precondition
    cdef readonly int number
    cdef readonly double bare
    cdef public double price
    cdef tuple _footprint

    cpdef tuple footprint(self)

@cython.final
cdef class Determinisation:
    cdef bytearray _relevant
    cdef object _task
    cdef bint _retries, _has_numbers
    cdef list _made, _branching
    cdef dict _surcharges, _supports
    cdef readonly Py_ssize_t count

    cpdef list of(self, action)
    @cython.locals(operator=Operator, outcomes=tuple, spent=double, works=double)
    cdef list _make(self, action)
    @cython.locals(fact=int)
    cdef set _gains(self, tuple known, outcome)
    cdef double _extra_cost(self, outcome) except -1
    cdef _add_numbers(self, Operator operator)

@cython.locals(operator=Operator)
cpdef double price_of(list operators) except -1
@cython.locals(bits=object)
cdef _bits(literals)
