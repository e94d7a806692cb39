cimport cython

cdef int NEVER

cdef class RelaxedGraph:
    cdef readonly bytearray relevant
    cdef readonly int basic_count, goal, node_count, operator_count
    cdef readonly int given_count, state_bytes, first_edge
    cdef readonly object gauges
    cdef int[::1] given
    cdef dict _lifts
    cdef int[::1] inputs, input_start, outputs, output_start, consumers, consumer_start, needs
    cdef list unconditional, _inputs, _outputs, _input_ends, _output_ends, _later

    cdef _add_operator(self, inputs, outputs)
    cpdef int new_node(self)
    @cython.locals(literal=Py_ssize_t, place=Py_ssize_t, literals=list, path=list, visitors=list)
    cdef dict _share_preconditions(self, ground, bytearray useful, limits)
    cdef _add_action(self, action, inputs, outcomes)
    @cython.locals(fact=int)
    cdef _collect(self, tuple adds, tuple deletes, tuple known, list gains)
    cdef _add_axioms(self, ground)
    cdef _index_consumers(self)

cdef class Surcharges:
    cdef start(self, bytes state)
    cdef double fewest_uses(self, int edge) noexcept
    cdef double cost_after(self, int edge, double cost) noexcept
    cdef double plan_cost(self, double cost) except -1
    cdef double leap(self, int action) noexcept
