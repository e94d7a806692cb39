cimport cython

from planner.search.rows cimport Rows

cdef int NONE
cdef unsigned long long _WORD, _MIXER
cdef double _SUM_TOLERANCE, _LEAST_CHANCE
cdef object _ITEMS

cdef class Expander:
    cdef readonly double edge_work
    cdef object _problem, _actions, _results, _is_goal, _cost, _successors, _outcomes, _chances
    cdef double _patience, _most_outcomes
    cdef list _states
    cdef int[::1] _slots
    cdef Py_ssize_t _mask
    cdef int _code

    cdef states(self)
    cdef state(self, int node)
    cdef int node_of(self, state) except -2
    cdef int number(self, Rows rows, state) except -1
    cdef Py_ssize_t _find(self, state) except -1
    cdef Py_ssize_t _first_slot(self, unsigned long long hashed) noexcept
    cdef int _occupy(self, Py_ssize_t slot, int node) except -1
    @cython.locals(old=int[::1], slots=int[::1], mask=Py_ssize_t, slot=Py_ssize_t, place=Py_ssize_t)
    cdef _grow(self)
    cdef expand(self, Rows rows, int node)
    cdef _add_priced(self, Rows rows, state, action, pairs)
    cdef _add_odds(self, Rows rows, state, action)
    cdef _add_chances(self, Rows rows, state, action)
    @cython.locals(lazy=bint)
    cdef _add_results(self, Rows rows, state, action)
    cdef double _cost_of(self, state, action, outcome) except? -1
    cdef int _target(self, Rows rows, state, action, outcome) except -1
    cdef _add_action(self, Rows rows, int node, state, action)

cdef double _plain_value(number) except? -2
cdef double _checked_cost(cost, state, action, outcome) except -1
@cython.locals(total=double)
cdef bint _is_plainly_chances(pairs) except -1
cdef bint _is_plainly_states(outcomes, state) except -1
