cimport cython

@cython.locals(achievers=list, todo=list, literals=bytearray, actions=bytearray, literal=Py_ssize_t)
cpdef tuple find_relevant(ground)

@cython.locals(achievers=list, fact=Py_ssize_t)
cdef list _achievers(ground)
