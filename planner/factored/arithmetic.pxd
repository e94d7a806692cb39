cimport cython

cdef long long LARGEST, OVERFLOW
cdef int FIELD, WHERE, TIMES, FLOOR, REMAINDER, LEAST, GREATEST

@cython.final
cdef class Field:
    cdef readonly int offset, width
    cdef readonly long long low, high

    @cython.locals(excess=cython.longlong, byte=cython.longlong, place=int)
    cdef long long read(self, const unsigned char *bits) noexcept
    @cython.locals(excess=cython.longlong, place=int)
    cdef void write(self, unsigned char *bits, long long value) noexcept

cdef class Sum

@cython.final
cdef class Term:
    cdef int kind
    cdef long long weight
    cdef Field field
    cdef Sum left, right
    cdef tuple condition

    @cython.locals(literal=int, one=cython.longlong, other=cython.longlong)
    cdef long long value(self, const unsigned char *bits) noexcept

@cython.final
cdef class Sum:
    cdef long long constant
    cdef tuple terms

    @cython.locals(total=cython.longlong, part=cython.longlong, term=Term)
    cdef long long value(self, const unsigned char *bits) noexcept

@cython.locals(rough=double)
cdef long long _product(long long one, long long other) noexcept

cdef class Layout

@cython.final
cdef class Formula:
    cdef Layout layout
    cdef Sum scaled
    cdef readonly object expression, scale

    cdef long long word(self, const unsigned char *bits) noexcept
    cpdef exact(self, const unsigned char *bits)
    cpdef double real(self, const unsigned char *bits) except? -1
    cpdef int sign(self, const unsigned char *bits) except -2

@cython.final
cdef class Update:
    cdef readonly object assignment
    cdef bint relative
    cdef Field field
    cdef Formula formula

@cython.final
cdef class Layout:
    cdef readonly object task
    cdef readonly tuple numbers
    cdef readonly int size
    cdef readonly list fields
    cdef dict _denominators, _made

    @cython.locals(low=object, high=object)
    cdef Field _field(self, number)
    @cython.locals(field=Field)
    cpdef value(self, bytes state, int number)
    cpdef list values(self, bytes state)
    @cython.locals(field=Field)
    cdef bint store(self, unsigned char *bits, int number, value) except -1
    cpdef store_all(self, bytearray bits, values)
    cpdef Formula formula(self, expression)
    cpdef tuple updates(self, tuple assignments)
    @cython.locals(relative=int, update=Update, field=Field, word=cython.longlong)
    cdef assign(self, tuple updates, const unsigned char *before, unsigned char *after)
    @cython.locals(update=Update)
    cdef _assign_exactly(self, tuple updates, const unsigned char *before, unsigned char *after)
    @cython.locals(term=Term, whole=Sum)
    cpdef Sum sum_of(self, expression, scale)
    cdef _fill(self, Term term, operation)
