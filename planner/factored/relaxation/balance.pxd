cimport cython

from planner.factored.relaxation.exploration cimport Exploration
from planner.factored.relaxation.repetitions cimport LikelyRepetitions, Rise, real
from planner.support.vectors cimport Ints

cdef int MOST_REPAIRS
cdef double UNMET, INF

@cython.final
cdef class Flow:
    cdef int action, gauge, lift
    cdef double amount, floor

@cython.final
cdef class Account:
    cdef int gauge, repairs
    cdef long long round
    cdef bint waits
    cdef list producers
    cdef double step, guarded, net, floor, target

    cdef void open(self, long long round, double value) noexcept
    cdef double shortfall(self) noexcept

cdef class Balance(LikelyRepetitions):
    cdef list accounts, flows
    cdef double[::1] booked
    cdef Ints waiting

    @cython.locals(node=int, account=Account)
    cdef double plan_cost(self, double cost) except -1
    @cython.locals(account=Account)
    cdef Account _account(self, int gauge)
    cdef _aim_at(self, int node)
    @cython.locals(operator=int, place=Py_ssize_t)
    cdef _book(self, int first)
    @cython.locals(flows=tuple, flow=Flow)
    cdef _enter(self, int action)
    @cython.locals(rise=Rise)
    cdef double _yield(self, Flow flow, Account account) noexcept
    @cython.locals(flow=Flow, best=int, least=double, best_uses=double, cost=double)
    cdef double _repair(self, Account account, double missing) except -1
    @cython.locals(flows=tuple, flow=Flow, harm=double)
    cdef double _harm(self, int action, double uses) except -1
    @cython.locals(flow=Flow, account=Account)
    cdef _list_flows(self, int action, list flows)
