cimport cython

from planner.replan.cheaper.legs cimport Leg

@cython.final
cdef class _Group:
    cdef int room
    cdef object touched, written

    cdef bint precedes(self, touched, written) except -1

@cython.locals(
    leg=Leg, home=_Group, later=_Group, group=_Group, free=bint, touched=object, wanted=int
)
cpdef tuple pick_window(list legs, int size, basic_count, random)
