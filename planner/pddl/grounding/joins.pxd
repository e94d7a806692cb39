cimport cython

from planner.support.limits cimport Limits

@cython.locals(result=list, row=tuple, rest=tuple, next_check=Py_ssize_t)
cdef list _extended(list rows, list matches, Limits limits)
