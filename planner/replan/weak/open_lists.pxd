cimport cython

from planner.factored.novelty cimport Novelty

cdef int PREFERRED, HELPFUL, EVERY, NEW_FACT, NEW_PAIR, COUNTED_PREFERRED, COUNTED_EVERY

@cython.final
cdef class OpenLists:
    cdef object space
    cdef list queues
    cdef dict filters
    cdef tuple phases
    cdef bint only_certain
    cdef double best, fewest
    cdef Py_ssize_t stalled, retreats, count, turn, paired_bytes
    cdef bytes successor

    cdef add(self, bytes state, double estimate, list preferred, list helpful)
    cdef add_counted(self, bytes state, int landmarks, list preferred)
    cdef _push(self, int number, double key, bytes state, list choices)
    @cython.locals(
        queue=list, choices=list, entry=list, novelty=Novelty, shown=bytes,
        place=Py_ssize_t, count=Py_ssize_t, tries=int,
    )
    cdef tuple take(self, dict seen)
    cdef bint may_take(self, action) except -1
    @cython.locals(choices=list)
    cdef list _choices(self, bytes state)
    @cython.locals(turns=tuple, number=int, least_stalled=int)
    cdef int _next_queue(self) except -1
    cdef _begin_novelty(self, int number)
