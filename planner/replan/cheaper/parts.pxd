cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.replan.cheaper.legs cimport Leg, Legs
from planner.support.vectors cimport Ints

cdef int BARRED

@cython.final
cdef class Parts:
    cdef object _space, _effort, _relevance
    cdef Legs _legs
    cdef Exploration _reach
    cdef Ints _literals, _ends

    @cython.locals(useful=bytearray, leg=Leg, number=Py_ssize_t, actions=tuple)
    cpdef list legs(self, bytes start, tuple goal, bytes frozen, bytes seen, int most_unseen)
    @cython.locals(
        reach=Exploration, kept=cython.p_uchar, known=cython.p_uchar, place=int, unseen=long
    )
    cdef bytearray _possible(self, bytes start, bytes frozen, bytes seen, int most_unseen)
