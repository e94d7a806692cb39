cimport cython

@cython.locals(literal=int)
cpdef bint satisfies(bytes state, condition) except -1

@cython.locals(position=Py_ssize_t, byte=int, fact=Py_ssize_t)
cpdef list true_facts(bytes state)

cpdef step_cost(bytes state, outcome)

cdef class Transitions:
    cdef readonly int size
    cdef int basic_count, fact_count
    cdef int[::1] heads, literals, starts

    @cython.locals(fact=int, bits=bytearray)
    cpdef bytes pack(self, facts)
    @cython.locals(fact=int, bits=bytearray)
    cpdef bytes pack_names(self, names, dict known, read)
    @cython.locals(fact=int, bits=bytearray, conditional=tuple)
    cpdef bytes apply(self, bytes state, outcome)
    @cython.locals(outcomes=tuple)
    cpdef list results(self, bytes state, action)
    cpdef list successors(self, bytes state, list actions)
    @cython.locals(fact=int, axiom=int)
    cdef bytes _derive(self, bytearray bits)
    @cython.locals(position=int, literal=int, fact=int)
    cdef _try(self, int axiom, bytearray bits, dict waiting, list woken)

cdef class ActionIndex:
    cdef tuple actions
    cdef int[::1] literals, child, sibling, first_action, next_action

    @cython.locals(
        uses=int[::1], literal=int, position=int, node=cython.longlong, parent=cython.longlong, nodes=dict
    )
    cdef _build(self, int width, limits)
    @cython.locals(node=int, index=int, literal=int)
    cpdef list applicable(self, bytes state)
