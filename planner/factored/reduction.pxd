cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.factored.relaxation.relevance cimport Relevance
from planner.factored.transitions cimport ActionIndex, Transitions

@cython.final
cdef class Reduction:
    cdef Relevance _relevance
    cdef Transitions _transitions
    cdef ActionIndex _index
    cdef Exploration _exploration
    cdef bytearray _useful, _possible, _scratch
    cdef bytes _read, _others, _stocked, _spent
    cdef list _supplies, _final
    cdef dict _remembered
    cdef int _size, _fact_bytes

    cpdef list actions(self, bytes state)
    cpdef list odds(self, bytes state, action)
    cpdef bytes reduced(self, bytes state)
    cpdef bytes remembered(self, bytes state)
    @cython.locals(literal=int, facts=bytearray, needed=bytearray)
    cdef bytes _analyse(self, bytes stocked)
    @cython.locals(bits=cython.p_uchar)
    cdef bytes _blend(self, bytes state, bytes kept, bytes filling)
