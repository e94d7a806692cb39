cimport cython

from planner.support.limits cimport Limits

@cython.locals(achievers=list, todo=list, literals=bytearray, actions=bytearray, literal=Py_ssize_t)
cpdef tuple find_relevant(ground, Limits limits)

cdef list _achievers(ground, Limits limits)

@cython.locals(fact=Py_ssize_t)
cdef _note(list achievers, number, change)
