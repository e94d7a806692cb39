cimport cython

cdef int NEVER

cdef class RelaxedGraph:
    cdef readonly bytearray relevant
    cdef readonly int basic_count, action_count, goal, node_count, operator_count
    cdef int[::1] inputs, input_start, outputs, output_start, consumers, consumer_start, needs
    cdef list unconditional, _inputs, _outputs, _input_ends, _output_ends, _later

    cdef _add_operator(self, inputs, outputs)
    cdef int _new_node(self)
    cdef _add_action(self, action, outcomes)
    @cython.locals(fact=int)
    cdef _collect(self, tuple adds, tuple deletes, tuple known, list gains)
    cdef _add_axioms(self, ground)
    cdef _index_consumers(self)
