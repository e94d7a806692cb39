cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Columns, Ints

cdef int NONE, UNTRIED, ON_PATH, FAILED, SOLVED

@cython.final
cdef class DepthFirst:
    cdef public int[::1] status, choice, next_edge, obstacle
    cdef Graph _graph
    cdef Columns _by_node, _by_action
    cdef Ints _path, _freed

    cpdef run(self)
    cdef _enter(self, int node)
    cdef _try(self, int node, int action)
    cdef _reject(self, int node, int action, int outcome)
    cdef _leave(self, int node, int action)
    cdef _take_back_failures(self, int solved)
