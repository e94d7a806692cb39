cimport cython

from planner.support.vectors cimport Columns, Ints

cdef int _TRUE, _FALSE, _MEET, _RENAME, _UNKNOWN, _JOINING

@cython.locals(mixed=cython.longlong)
cdef long long _hashed(long long first, long long second, long long third) noexcept

@cython.final
cdef class Store:
    cdef public int[::1] nodes
    cdef int[::1] stack, _slots, _results
    cdef readonly int variables, size
    cdef int top, steps_left, crowded_at, paused, _visit, _last_slot, _last_result
    cdef dict handles, counts
    cdef Columns _columns

    cdef inline int variable(self, int edge) noexcept
    @cython.locals(at=int)
    cdef inline int half(self, int edge, int variable, bint value) noexcept
    @cython.locals(negated=int, slot=int, at=int, same=bint)
    cdef int node(self, int variable, int high, int low) except -1
    @cython.locals(slots=cython.int[::1], last=int, number=int, at=int, slot=int)
    cdef _rehash(self, int room)
    cdef _remember(self, int room)
    cdef renew(self)
    @cython.locals(result=int, variable=int, at=int, high=int, either=bint)
    cdef int run(self, int top, int first, int second, int how) except -2
    cdef inline void _put(self, int top, int first, int second, int how) noexcept
    cdef inline int _from(self, int cube, int variable) noexcept
    @cython.locals(number=int, edges=Ints, edge=int)
    cdef Ints _reached(self, int root)
    @cython.locals(at=int, sign=int, visit=int)
    cdef inline _enter(self, int edge, Ints edges)
    @cython.locals(edges=Ints, count=int, place=int, edge=int)
    cdef int node_count(self, int root) except -1
    @cython.locals(
        edges=Ints, values=cython.int[::1], furthest=cython.int[::1], place=int, edge=int,
        variable=int, side=int, below=int, free_until=int,
    )
    cdef list implied(self, int root)
    @cython.locals(variable=int, value=bint)
    cdef list first(self, int edge)
    @cython.locals(moved=cython.int[::1], size=int, root=int, number=int, high=int, low=int, store=Store)
    cdef tuple copied(self, roots)
