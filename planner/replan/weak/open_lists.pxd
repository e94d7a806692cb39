cimport cython

from planner.factored.novelty cimport Novelty
from planner.replan.weak.landmarks cimport Landmarks

cdef int PREFERRED, HELPFUL, EVERY, NEW_FACT, NEW_PAIR, COUNTED_PREFERRED, COUNTED_EVERY

@cython.final
cdef class OpenLists:
    cdef object space
    cdef list queues
    cdef dict filters, landmarks_left
    cdef Landmarks landmarks
    cdef int taken_from, favourite, novelty_tries
    cdef bint only_certain, only_preferred
    cdef double best, fewest
    cdef Py_ssize_t stalled, retreats, serial, turn, paired_bytes
    cdef bytes latest, successor

    cdef add(self, bytes state, double estimate, list preferred, list helpful)
    cdef add_counted(self, bytes state, step, list preferred)
    cdef void _note_progress(self) noexcept
    cdef _push(self, int number, double key, bytes state, list choices)
    @cython.locals(
        queue=list, choices=list, entry=list, novelty=Novelty, shown=bytes,
        place=Py_ssize_t, tries=int, is_uncounted=bint,
    )
    cdef tuple take(self, dict seen)
    cdef bint _defers(self, bytes state, tuple choice, double count) except -1
    cdef bint may_take(self, action) except -1
    @cython.locals(choices=list)
    cdef list _choices(self, bytes state)
    @cython.locals(turns=tuple, number=int, least_stalled=int)
    cdef int _next_queue(self) except -1
    cdef _begin_novelty(self, int number)

cdef bint _changes_nothing(outcome) except -1
