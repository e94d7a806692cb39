cimport cython

@cython.final
cdef class Ints:
    cdef public int[::1] data
    cdef public int size
    cdef int _room
    cdef object _store

    cpdef int push(self, int value) except -1
    @cython.locals(value=int)
    cpdef int pop(self) noexcept
    cpdef int pad(self, int size, int fill) except -1
    cdef int _grow(self) except -1

@cython.final
cdef class Reals:
    cdef public double[::1] data
    cdef public int size
    cdef int _room
    cdef object _store

    cpdef int push(self, double value) except -1
    cpdef int pad(self, int size, double fill) except -1
    cdef int _grow(self) except -1

@cython.final
cdef class Heap:
    cdef public int size
    cdef Reals _keys
    cdef Ints _items

    @cython.locals(key=double)
    cpdef double least(self) noexcept
    @cython.locals(hole=int)
    cpdef int push(self, double key, int item) except -1
    @cython.locals(first=int, key=double, item=int, hole=int, child=int)
    cpdef int pop(self) noexcept
    @cython.locals(own=double)
    cdef bint _precedes(self, int place, double key, int item) noexcept
    cdef int _fill(self, int hole, int place) noexcept
