cimport cython

from planner.factored.arithmetic cimport Formula, Layout, Update
from planner.factored.derivation cimport Derivation

@cython.locals(literal=int)
cpdef bint satisfies(bytes state, condition) except -1

@cython.locals(position=Py_ssize_t, byte=int, fact=Py_ssize_t)
cpdef list true_facts(bytes state)

@cython.final
cdef class Tally:
    cdef double chance, mean
    cdef object worst

@cython.locals(tally=Tally, total=double)
cdef _count(dict tallies, key, double chance, double mean, worst)

cdef class Transitions:
    cdef readonly Layout layout
    cdef readonly int size, fact_bytes
    cdef Derivation derivation

    @cython.locals(fact=int, bits=bytearray)
    cpdef bytes pack(self, facts, numbers=*)
    @cython.locals(fact=int, bits=bytearray)
    cpdef bytes pack_names(self, names, dict known, read)
    @cython.locals(bits=bytearray, updates=tuple)
    cpdef bytes apply(self, bytes state, outcome)
    @cython.locals(fact=int)
    cdef change(
        self, bytes state, unsigned char *bits, deletes, adds, tuple conditional, tuple updates
    )
    cpdef step_cost(self, bytes state, outcome)
    cpdef mean_step_cost(self, bytes state, outcome)
    cpdef double chance(self, bytes state, outcome) except -1
    cdef _with_effects(self, cost, bytes state, outcome)
    cdef _extra(self, bytes state, extra_cost)
    @cython.locals(outcomes=tuple, tally=Tally)
    cpdef list results(self, bytes state, action)
    @cython.locals(outcomes=tuple, tally=Tally)
    cpdef list odds(self, bytes state, action)
    @cython.locals(tally=Tally, bits=bytearray)
    cdef dict _drawn(self, bytes state, draw)
    @cython.locals(tally=Tally, adds=object, deletes=object, share=double, least=double)
    cdef dict _follow(self, bytes state, draw, dict before)
    cpdef list successors(self, bytes state, list actions)
    cdef bytes _derive(self, bytearray bits)

cdef class ActionIndex:
    cdef tuple actions
    cdef int fact_bytes
    cdef int[::1] literals, onward, past, entry, first_action, next_action
    cdef unsigned char[::1] entered

    @cython.locals(
        uses=int[::1], literal=int, position=int, node=cython.longlong, parent=cython.longlong, nodes=dict
    )
    cdef _build(self, int width, limits)
    @cython.locals(bits=cython.p_const_uchar, place=Py_ssize_t, byte=int, fact=int)
    cpdef list applicable(self, bytes state)
    @cython.locals(index=int, literal=int)
    cdef _collect(self, const unsigned char *bits, int node, list found)
