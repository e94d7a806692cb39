cimport cython

@cython.final
cdef class Columns:
    cdef readonly Py_ssize_t room
    cdef dict _fills, _arrays

    cpdef fit(self, owner, Py_ssize_t size)
    cdef _grow(self, owner, Py_ssize_t size)

@cython.final
cdef class Ints:
    cdef public int[::1] items
    cdef readonly int size, _taken
    cdef int _room
    cdef Columns _columns

    cpdef push(self, int value)
    cdef _grow(self)
    cpdef int pop(self) noexcept
    cpdef bint has_next(self) noexcept
    cpdef int take(self) noexcept
    cpdef void clear(self) noexcept

@cython.final
cdef class Heap:
    cdef public double[::1] keys
    cdef public int[::1] items, places
    cdef readonly int size
    cdef bint _fair_ties
    cdef Columns _by_place, _by_item

    cpdef double least(self) noexcept
    @cython.locals(held=bint)
    cpdef double key_of(self, int item)
    cpdef reserve(self, int count)
    cpdef push(self, double key, int item)
    @cython.locals(place=int)
    cpdef void lower(self, double key, int item) noexcept
    @cython.locals(first=int)
    cpdef int pop(self) noexcept
    cpdef void clear(self) noexcept
    @cython.locals(child=int)
    cdef inline void _sink(self, int place, double key, int item) noexcept
    @cython.locals(other=double)
    cdef inline bint _precedes(self, double key, int item, int place) noexcept
    cdef inline void _put(self, int place, double key, int item) noexcept
