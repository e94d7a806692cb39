cimport cython

from planner.factored.arithmetic cimport Formula, Layout
from planner.factored.relaxation.exploration cimport Exploration
from planner.factored.relaxation.graph cimport RelaxedGraph, Surcharges

cdef double ROUNDING, MOST_USES, DETOUR

@cython.final
cdef class Reading:
    cdef Formula formula
    cdef double unit

    cdef double of(self, bytes state) except? -1

cdef class Repetitions(Surcharges):
    cdef RelaxedGraph graph
    cdef Layout layout
    cdef bytes state
    cdef list readings
    cdef double[::1] values, most_gain, least_price, level
    cdef int[::1] gauge_of

    @cython.locals(reading=Reading)
    cdef start(self, bytes state)
    cdef double shortfall(self, int mark) noexcept
    cdef double fewest_uses(self, int edge) noexcept
    cdef double cost_after(self, int edge, double cost) noexcept

@cython.final
cdef class Rise:
    cdef double gain, ceiling
    cdef long long read
    cdef Reading reading
    cdef bint repeats, needs_all
    cdef tuple condition

    @cython.locals(literal=int, holds=bint)
    cdef bint is_spent(self, bytes state) noexcept

cdef class LikelyRepetitions(Repetitions):
    cdef Exploration exploration
    cdef int action_count, done
    cdef long long round
    cdef double price
    cdef list rises, counted
    cdef double[::1] uses, leaps
    cdef double[::1] gained, spent, slack
    cdef int[::1] last_edge, earlier

    @cython.locals(mark=int)
    cdef start(self, bytes state)
    @cython.locals(rise=Rise)
    cdef double cost_after(self, int edge, double cost) noexcept
    cdef double gain_now(self, Rise rise) noexcept
    cdef int action_behind(self, int lift) noexcept
    cdef double _count(self, int edge, int mark, Rise rise, double cost) noexcept
    cdef double plan_cost(self, double cost) except -1
    cdef double leap(self, int action) noexcept
    @cython.locals(operator=int, other=int, more=double, place=int, rise=Rise)
    cdef double count_uses(self) except -1

@cython.locals(whole=cython.longlong)
cdef double uses_for(double shortfall, double gain) noexcept
cpdef double real(value) except? -1
