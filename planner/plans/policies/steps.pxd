cimport cython

@cython.final
cdef class Edges:
    cdef readonly int size, count
    cdef int[::1] _starts, _targets, _first_source, _sources

    @cython.locals(node=int, edge=int, target=int, filled=int[::1])
    cdef _reverse(self)
    @cython.locals(node=int, edge=int)
    cpdef set sources(self, nodes)
    @cython.locals(node=int, edge=int, source=int, taken=int, size=int, queue=int[::1], far=int[::1])
    cpdef list distances(self, ends)
    @cython.locals(node=int, edge=int, source=int, waiting=int[::1], order=list)
    cpdef list ending(self)
    @cython.locals(node=int, edge=int, target=int, depth=int, worst=list, depths=list)
    cpdef tuple worst_cases(self, list order, costs)
