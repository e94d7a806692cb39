cimport cython

@cython.locals(achievers=list, todo=list, literals=bytearray, actions=bytearray, literal=Py_ssize_t)
cpdef tuple find_relevant(ground)

cdef list _achievers(ground)

@cython.locals(fact=Py_ssize_t)
cdef _note(list achievers, number, change)
