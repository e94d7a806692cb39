cimport cython

from planner.plans.policies.chain cimport Chain
from planner.plans.policies.equations cimport Wides
from planner.support.vectors cimport Columns, Ints

cdef double NEGLIGIBLE
cdef int DRAW, LEVEL

@cython.final
cdef class _Level:
    cdef public int[::1] state
    cdef public double[::1] share
    cdef int size
    cdef Columns columns

@cython.final
cdef class Quantiles:
    cdef Chain _chain
    cdef int _start
    cdef object _seed
    cdef double _effort, _arrived
    cdef list _queue, _spare, _costs, _shares, _sampled
    cdef dict _levels
    cdef Ints _here
    cdef double[::1] _held, _weight

    @cython.locals(weights=Wides, state=int, branch=int)
    cdef _weigh(self)
    @cython.locals(level=_Level)
    cdef _Level _level(self, spent)
    cdef _send(self, _Level level, int state, double share)
    @cython.locals(level=_Level, spent=double, last_cost=double, share=double, entry=int, branch=int)
    cdef _advance(self)
    @cython.locals(worst=double[::1], most=double, begin=int, place=int, branch=int)
    cdef double _dearest(self) except -1
    @cython.locals(left=double, spent=double, taken=int, state=int, branch=int)
    cdef list _sample(self)

@cython.locals(half=object, k=object, j=object, weight=object)
cdef tuple _stehfest(points)
