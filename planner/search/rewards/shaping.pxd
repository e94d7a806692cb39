cimport cython

from planner.search.expansion cimport Expander
from planner.search.graph cimport Graph
from planner.search.rewards.process cimport Process
from planner.search.rows cimport Rows

cdef int NONE
cdef double LEAST_RISE

cdef class Shaped(Expander):
    cdef public double[::1] potential
    cdef public int[::1] endless, stays
    cdef readonly double unit
    cdef public double doubt
    cdef Process _process
    cdef double _discount
    cdef bint _of_gains
    cdef int _goal, _sink

    cdef inline double _onward(self, int action) noexcept
    @cython.locals(rise=double)
    cdef double _reward(self, int action) noexcept
    @cython.locals(graph=Graph, process=Process)
    cpdef Graph graph(self, bint of_gains)
    cdef expand(self, Rows rows, int node)
    @cython.locals(lifted=int[::1])
    cpdef lift(self, Graph graph, int[::1] choice, double[::1] costs)
    cpdef add_chances(self, double[::1] values)
    @cython.locals(raised_by=int[::1], sweeps=cython.longlong, due=cython.longlong, rise=double)
    cpdef level_loops(self)
