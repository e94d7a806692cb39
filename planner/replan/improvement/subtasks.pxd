cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.replan.improvement.determinisation cimport Operator, Determinisation
from planner.support.vectors cimport Ints

cdef int BARRED

@cython.final
cdef class Subtasks:
    cdef object _space, _effort, _relevance
    cdef Determinisation _determinisation
    cdef Exploration _reach
    cdef Ints _literals, _ends

    @cython.locals(useful=bytearray, operator=Operator, number=Py_ssize_t, actions=tuple)
    cpdef list operators(self, bytes start, tuple goal, bytes frozen, bytes seen, int most_unseen)
    @cython.locals(
        reach=Exploration, kept=cython.p_uchar, known=cython.p_uchar, place=int, unseen=long
    )
    cdef bytearray _possible(self, bytes start, bytes frozen, bytes seen, int most_unseen)
