cimport cython

@cython.final
cdef class Leg:
    cdef readonly object action, outcome, operator, kind
    cdef readonly tuple precondition
    cdef readonly int number
    cdef readonly double bare
    cdef public double price
    cdef tuple _footprint

    cpdef tuple footprint(self)

@cython.final
cdef class Legs:
    cdef bytearray _relevant
    cdef bint _retries
    cdef list _made, _slippery
    cdef dict _surcharges
    cdef readonly Py_ssize_t count

    cpdef list of(self, action)
    @cython.locals(leg=Leg, outcomes=tuple, spent=double, works=double)
    cdef list _make(self, action)
    @cython.locals(fact=int)
    cdef set _gains(self, tuple known, outcome)

cpdef double mean_cost(outcome) except -1
@cython.locals(leg=Leg)
cpdef double price_of(list legs) except -1
@cython.locals(bits=object)
cdef _bits(literals)
