cimport cython

from planner.factored.arithmetic cimport Field, Formula, Layout

@cython.final
cdef class Comparator:
    cdef Field field
    cdef Formula formula
    cdef long long least
    cdef bint strict

    cdef inline bint holds(self, const unsigned char *bits) except -1

@cython.final
cdef class Derivation:
    cdef object task
    cdef Layout layout
    cdef list comparators
    cdef int basic_count, fact_count, untriggered_count, woken
    cdef bint in_use
    cdef int[::1] heads, literals, starts, first_waiting, next_waiting, resume_at
    cdef int[::1] untriggered, first_triggered, next_triggered

    @cython.locals(place=int, axiom=int, first=int, waiter=int, comparator=Comparator)
    cdef int derive(self, unsigned char *bits) except -1
    @cython.locals(place=int)
    cdef void _clear(self, unsigned char *bits) noexcept
    @cython.locals(head=int, position=int, literal=int, missed=int, waiter=int, following=int)
    cdef inline void _try(self, int axiom, int first, unsigned char *bits) noexcept
