cimport cython

from planner.replan.improvement.determinisation cimport Operator

@cython.final
cdef class _Group:
    cdef int room
    cdef object touched, written

    cdef bint precedes(self, touched, written) except -1

@cython.locals(
    operator=Operator, home=_Group, later=_Group, group=_Group, free=bint, touched=object, wanted=int
)
cpdef tuple pick_window(list plan, int size, basic_count, random)
