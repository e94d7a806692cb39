cimport cython

from planner.search.rows cimport Rows
from planner.support.vectors cimport Ints

cdef int NONE

@cython.final
cdef class Components:
    cdef readonly Ints nodes, ends
    cdef readonly int[::1] component
    cdef Rows _graph
    cdef int[::1] _allowed, _rank
    cdef Ints _open, _starts, _path, _next_edge

    cdef _search_all(self)
    cdef _search(self, int start)
    cdef inline bint _leads_on(self, int edge) noexcept
    cdef _enter(self, int node)
    cdef _leave(self, int node)

cdef int _end_of_edges(Rows graph, int node) noexcept
