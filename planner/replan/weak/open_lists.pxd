cimport cython

from planner.factored.novelty cimport Novelty

cdef int PREFERRED, HELPFUL, EVERY, NEW_FACT, HELPFUL_AFTER, EVERY_AFTER

@cython.final
cdef class OpenLists:
    cdef object space
    cdef list queues, filters
    cdef double best
    cdef Py_ssize_t stalled, retreats, count, turn
    cdef bytes successor

    cdef add(self, bytes state, double estimate, list preferred, list helpful, list every)
    @cython.locals(queue=list, choices=list, entry=list, novelty=Novelty, place=Py_ssize_t, count=Py_ssize_t)
    cdef tuple take(self, dict seen)
    cdef Py_ssize_t _next_queue(self) except -1
