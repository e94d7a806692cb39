cimport cython

cdef int OFF, BAR, THEIRS, FACING
cdef int[::1] SHOTS
cdef double[::1] WEIGHTS
cdef tuple STEPS

@cython.locals(target=int, point=int)
cpdef int landing(bytearray checkers, int origin, int die) except -2
cpdef bint move(bytearray checkers, int origin, int target) except -1
@cython.locals(found=dict, most=int)
cpdef dict plays(bytes checkers, int high, int low)
@cython.locals(origin=int, target=int, die=int, hit=bint, moved=bint, used=int)
cdef int _extend(
    bytearray checkers, tuple dice, tuple steps, int highest, dict found, int most
) except -1
@cython.locals(after=bytearray, origin=int, target=int, point=int)
cpdef bytes play_out(bytes checkers, tuple steps)
@cython.locals(point=int)
cdef int _rearmost(bytes checkers, int side) except -1
@cython.locals(
    side=int, sign=int, point=int, count=int, run=int, longest=int, home=int, enemy=int,
    shots=int, origin=int, pips=int, off=int, points=int, prime=int, bar=int,
    anchors=int, exposed=double, stacked=int, closed=int, contact=bint,
    their_rear=int, stragglers=int,
)
cpdef tuple features(bytes checkers, int mover)
@cython.locals(amounts=tuple, total=double, amount=double, index=int)
cpdef double promise(bytes checkers, tuple steps)
