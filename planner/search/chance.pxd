cimport cython

cdef double _INFINITY, _ROUNDING

@cython.final
@cython.freelist(256)
cdef class Event:
    cdef double probability, lower, upper
    cdef bint lower_proved, upper_proved

@cython.final
cdef class Expectation:
    cdef list _events
    cdef double _floor, _ceiling, _lower_sum, _upper_sum, _margin
    cdef int _estimated_lowers, _estimated_uppers
    cdef double lower, upper
    cdef bint prunes, probing

    @cython.locals(event=Event)
    cdef double alpha_for(self, int index, double alpha)
    @cython.locals(event=Event)
    cdef double beta_for(self, int index, double beta)
    @cython.locals(event=Event)
    cdef record(self, int index, double lower, bint lower_proved, double upper, bint upper_proved)
    @cython.locals(event=Event, lower=double, upper=double, least=double, most=double)
    cdef bint next_pass(self)
    cdef bint lower_is_proved(self) noexcept
    cdef bint upper_is_proved(self) noexcept
