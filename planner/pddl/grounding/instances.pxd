cimport cython

from planner.support.limits cimport Limits

cdef object _new, _set_name, _set_schema, _set_index, _set_precondition, _set_outcomes, _set_draw
cdef object _set_adds, _set_deletes, _set_cost, _set_conditional
cdef object _set_chance, _set_label, _set_mean_cost

@cython.final
cdef class Lookup:
    cdef object trie
    cdef tuple terms
    cdef int negated

    @cython.locals(level=dict, code=int)
    cdef int code(self, tuple row) except? -3

cdef class Template:
    cdef int[::1] fixed
    cdef list lookups
    cdef object chance, label

@cython.final
cdef class NumberSet:
    cdef list numbers
    cdef int[::1] items
    cdef long long[::1] stamps
    cdef long long stamp, hash
    cdef int size

    cdef void clear(self) noexcept
    cdef bint has(self, int number) except -1
    cdef void add(self, int number) except *
    @cython.locals(number=int)
    cdef bint equals(self, tuple numbers) except -1
    @cython.locals(first=int, second=int, position=int)
    cdef tuple sorted(self)

@cython.final
cdef class Instantiator:
    cdef Limits limits
    cdef NumberSet required, changes, adds, deletes
    cdef list recent_outcomes, recent_facts

    @cython.locals(code=int, lookup=Lookup, more=tuple, position=int)
    cpdef tuple precondition(self, Template template, rest, tuple row)
    @cython.locals(code=int, lookup=Lookup, position=int, slot=int)
    cpdef outcome(self, Template template, tuple row, cost)
    @cython.locals(slot=int)
    cdef tuple _shared(self, NumberSet facts)
    @cython.locals(row=tuple, count=Py_ssize_t, number=Py_ssize_t, opening=str, prices=list)
    cpdef add_actions(
        self, list actions, str name, schema, list rows, Template precondition, rest,
        list effects, costs
    )

@cython.locals(number=Py_ssize_t)
cdef _merge(list outcomes, outcome)
