cimport cython

from planner.factored.arithmetic cimport Field
from planner.factored.relaxation.distance cimport Distance
from planner.factored.transitions cimport Transitions
from planner.replan.weak.search cimport WeakSearch
from planner.support.vectors cimport Heap, Ints

cdef long long LOW
cdef int SLOTS, NEAREST, RARE_AS_NEAR, RARE, RARE_PAIR

@cython.final
cdef class Sweep:
    cdef WeakSearch search
    cdef object space
    cdef Transitions transitions
    cdef Distance distance
    cdef list fields, unread, queues, states, choices
    cdef int fact_bytes, width, turn
    cdef double room
    cdef int[::1] values, before, counts, pairs
    cdef Ints parents
    cdef bytearray expanded
    cdef set seen

    @cython.locals(nearest=Heap, queue=Heap)
    cpdef list run(self, double budget)
    @cython.locals(state=bytes, outcomes=tuple)
    cdef bint _visit(self, int node) except -1
    cdef _add(self, bytes state, int parent, action, int outcome)
    @cython.locals(queue=Heap)
    cdef _push(self, int number, double key, int node)
    @cython.locals(field=Field, bits=bytearray)
    cdef bytes _key(self, bytes state)
    @cython.locals(field=Field)
    cdef _read(self, bytes state)
    @cython.locals(least=int)
    cdef int _rarity(self, long long group) noexcept
    @cython.locals(novel=bint)
    cdef bint _has_new_pair(self, long long group) noexcept
    cdef list _plan(self, int node)

@cython.locals(mixed=cython.longlong)
cdef inline int _slot(long long one, long long other) noexcept
