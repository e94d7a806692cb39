cimport cython

from planner.search.mdp.loop cimport Loop
from planner.support.vectors cimport Columns

cdef int NONE
cdef double PLACE_WORK, ENTRY_WORK, MOST_FILL, FREE_FILL

@cython.final
cdef class Factors:
    cdef public int[::1] start, length, room, first_link, sources, spot, met_in
    cdef public int[::1] order, end_of_steps, waiting, column, source, next_link, changed
    cdef public double[::1] exits, weight, share
    cdef bint is_singular
    cdef Loop _loop
    cdef Columns _by_place, _by_entry, _by_link, _by_step
    cdef int _entries, _links, _steps, _turns

    @cython.locals(count=int, kept=int, most_fill=double, most_entries=double)
    cdef bint factor(self, int[::1] policy) except -1
    cdef _load(self, int[::1] policy)
    cdef _move(self, int place, int room)
    cdef inline _append(self, int place, int column, double weight)
    @cython.locals(link=int, first=int, end=int)
    cdef bint _take_out(self, int place) except -1
    @cython.locals(entry=int, last=int)
    cdef _substitute(self, int other, int place, double pivot)
    @cython.locals(first=int, turn=int)
    cdef solve(self, double[::1] values)
