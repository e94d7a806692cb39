cimport cython

from planner.search.graph cimport Graph
from planner.support.vectors cimport Heap, Ints

cdef int NONE
cdef double _TIE, _NEARLY_SURE, _LEAST

@cython.final
cdef class Deadline:
    cdef readonly Graph graph
    cdef readonly list layers
    cdef object _budget, _exact, _scale
    cdef Ints _order
    cdef int _units
    cdef int[::1] _price, _least, _most, _first, _choice
    cdef double[::1] _chance, _bound, _spent

    @cython.locals(node=int, edge=int, target=int, checked=int, spent=double, cost=double, most=double, last=double, listed=bytearray, heap=Heap)
    cpdef bint list_states(self, is_in_reach) except -1
    @cython.locals(edge=int)
    cdef _ask_costs(self, int node)
    cdef inline int _first_edge(self, int node) noexcept
    cdef inline int _end_of_edges(self, int node) noexcept
    @cython.locals(spent='int[::1]', places='int[::1]', place=int, node=int, edge=int, first=int, end=int, width=int, cells=int, readings=double)
    cpdef bint lay_out(self) except -1
    @cython.locals(edge=int, prices=dict)
    cdef bint _count_in_units(self) except -1
    @cython.locals(distance='int[::1]', heap=Heap, place=int, node=int, edge=int, end=int, other=int)
    cdef _distances(self, bint is_backward)
    @cython.locals(heap=Heap, place=int, node=int, left=int, cell=int)
    cpdef tuple solve(self)
    cdef inline int _cell(self, int node, int left) noexcept
    @cython.locals(cell=int, action=int, edge=int, after=int, best=double, best_spent=double, most=double, chance=double, spent=double, bound=double, paid=double, is_sure=bint, may_arrive=bint, is_likelier=bint)
    cdef void _fill(self, int node, int left) noexcept
