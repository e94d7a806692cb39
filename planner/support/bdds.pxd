cimport cython

from planner.support.bdd_store cimport Store

cdef int TRUE, FALSE, MEET, RENAME
cdef object _lock

@cython.final
@cython.no_gc
cdef class Bdd:
    cdef object __weakref__
    cdef public Store _store
    cdef public int _edge

    @cython.locals(store=Store, size=int, edge=int, waiting=list)
    cdef Bdd _apply(self, Bdd other, int how, Bdd cube, int negated)
    @cython.locals(store=Store, counts=dict, todo=list)
    cpdef count(self)

@cython.locals(place=int)
cdef list _calls(Store store)
@cython.locals(top=int, place=int)
cdef int _resumed(Store store, list calls) except -2
@cython.locals(handle=Bdd)
cdef Bdd _handle(Store store, int edge)
@cython.locals(fresh=Store)
cdef Store _collected(Store store)
cdef Bdd _variable(Store store, int number)
