cimport cython

from planner.factored.arithmetic cimport Formula, Layout
from planner.factored.transitions cimport ActionIndex, Transitions
from planner.search.expansion cimport Expander
from planner.search.rows cimport Rows
from planner.support.vectors cimport Columns

cdef int NONE
cdef unsigned long long _WORD, _MIXER
cdef double _LEAST_CHANCE

@cython.final
cdef class FlatOutcome:
    cdef object outcome, deletes, adds
    cdef tuple conditional, updates
    cdef double chance, cost
    cdef Formula extra_cost, varying_chance
    cdef bint is_mean, has_priced_effects

cdef class PackedExpander(Expander):
    cdef public int[::1] words
    cdef Transitions _transitions
    cdef ActionIndex _index
    cdef Columns _by_word
    cdef object _task, _image
    cdef tuple _goal
    cdef list _flat
    cdef Py_ssize_t _size, _width, _count
    cdef bytearray _after, _shown
    cdef int[::1] _after_words, _shown_words, _key
    cdef unsigned long long[::1] _factors

    cdef states(self)
    @cython.locals(first=Py_ssize_t, shown=cython.p_uchar)
    cdef state(self, int node)
    cdef int node_of(self, state) except -2
    cdef int number(self, Rows rows, state) except -1
    @cython.locals(after=cython.p_uchar)
    cdef _load(self, bytes state)
    @cython.locals(hashed=cython.ulonglong)
    cdef inline Py_ssize_t _find_after(self) noexcept
    @cython.locals(first=Py_ssize_t, differences=int)
    cdef inline bint _is_after(self, int node) noexcept
    @cython.locals(first=Py_ssize_t)
    cdef int _add_after(self, Rows rows, Py_ssize_t slot) except -1
    @cython.locals(after=cython.p_uchar, literal=int)
    cdef bint _after_is_goal(self) except -1
    @cython.locals(state=bytes, actions=list, index=Py_ssize_t, outcomes=tuple, flat=FlatOutcome)
    cdef expand(self, Rows rows, int node)
    cdef tuple _flatten(self, action, bint average)
    @cython.locals(first=Py_ssize_t, after=cython.p_uchar)
    cdef inline _add_outcome(self, Rows rows, int node, bytes state, FlatOutcome flat)
    @cython.locals(extra=double)
    cdef inline double _cost_in(self, bytes state, FlatOutcome flat) except? -1
