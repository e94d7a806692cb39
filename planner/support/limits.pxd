cimport cython

cdef class Limits:
    cdef readonly double started
    cdef public double deadline, max_states
    cdef readonly long long expanded, generated
    cdef readonly bint keep_graph
    cdef public bint _interrupted
    cdef readonly object _reached
    cdef public object best, _recorder
    cdef double _max_resident, _next_check, _next_report
    cdef object _progress

    @cython.locals(now=double)
    cpdef check(self, long long expanded=*, long long generated=*)
    cdef _check_slowly(self, double now)
