cimport cython

from planner.search.graph cimport Graph
from planner.search.mdp cimport value_iteration
from planner.search.mdp.value_iteration cimport ValueIteration
from planner.support.vectors cimport Ints

cdef int NONE
cdef double TOO_RARE

@cython.locals(bounds=ValueIteration, costs=ValueIteration, loss=double)
cpdef ValueIteration cheapest_as_likely(Graph graph, ValueIteration likeliest, double tolerance)
@cython.locals(nodes=Ints)
cdef bint _differ(Graph graph, int[::1] choice, int[::1] other) except -1
@cython.locals(
    costs=ValueIteration, nodes=Ints, chance=double[::1], price=double[::1], seen=int[::1],
    options=int, node=int,
)
cdef ValueIteration _cheapest(Graph graph, ValueIteration likeliest, double tie, double most_work)
@cython.locals(least=double)
cdef double _most_steps(Graph graph, ValueIteration costs) noexcept
cdef bint _keeps(Graph graph, ValueIteration likeliest, int action, double tie) noexcept
@cython.locals(retries=double, onward=double)
cdef double _given_arrival(Graph graph, int action, double[::1] values, double[::1] chance) noexcept
@cython.locals(bounds=ValueIteration, nodes=Ints, goal=double, node=int)
cdef ValueIteration _bounds_of_policy(
    Graph graph, int[::1] choice, double tolerance, double most_work
)
