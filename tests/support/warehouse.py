"""A robot fetches parcels. One that falls can be scooped up, or left to a person, who is dear."""

from tests.support import small_pddl

DOMAIN = """
(:requirements :probabilistic-effects :action-costs :universal-preconditions :typing)
(:types place parcel)
(:predicates (at ?p) (aisle ?a ?b) (bench ?p) (free) (shelved ?x ?p) (fallen ?x ?p) (held ?x)
  (packed ?x))
(:functions (total-cost))
(:action drive :parameters (?a ?b - place) :precondition (and (at ?a) (aisle ?a ?b))
  :effect (and (increase (total-cost) 2) (probabilistic 0.9 (and (not (at ?a)) (at ?b)))))
(:action pick :parameters (?x - parcel ?p - place)
  :precondition (and (at ?p) (shelved ?x ?p) (free))
  :effect (and (increase (total-cost) 1)
    (probabilistic 0.85 (and (not (shelved ?x ?p)) (not (free)) (held ?x))
                   0.05 (and (not (shelved ?x ?p)) (fallen ?x ?p)))))
(:action scoop :parameters (?x - parcel ?p - place)
  :precondition (and (at ?p) (fallen ?x ?p) (free))
  :effect (and (increase (total-cost) 3)
    (probabilistic 0.6 (and (not (fallen ?x ?p)) (not (free)) (held ?x)))))
(:action put-back :parameters (?x - parcel ?p - place) :precondition (and (at ?p) (held ?x))
  :effect (and (increase (total-cost) 1) (not (held ?x)) (free) (shelved ?x ?p)))
(:action pack :parameters (?x - parcel ?p - place) :precondition (and (at ?p) (bench ?p) (held ?x))
  :effect (and (increase (total-cost) 1) (not (held ?x)) (free) (packed ?x)))
(:action call-person :parameters (?x - parcel ?p - place) :precondition (fallen ?x ?p)
  :effect (and (increase (total-cost) 200) (not (fallen ?x ?p)) (packed ?x)))
"""
SHELVES = 4


def texts(parcels):
    places = " ".join(f"p{n}" for n in range(SHELVES + 1))
    things = " ".join(f"x{n}" for n in range(parcels))
    aisles = [f"(aisle p{n} p{n + 1}) (aisle p{n + 1} p{n})" for n in range(SHELVES)]
    shelved = [f"(shelved x{n} p{1 + n % SHELVES})" for n in range(parcels)]
    return small_pddl.texts(
        DOMAIN,
        f"(:objects {places} - place {things} - parcel) (:metric minimize (total-cost))",
        " ".join(["(at p0) (bench p0) (free)", *aisles, *shelved]),
        "(forall (?x - parcel) (packed ?x))",
    )


def least_cost(parcels):
    """For each parcel: there and back, picking until it moves, scooping if it fell, and packing."""
    handling = 1 / 0.9 + 0.05 / 0.9 * 3 / 0.6 + 1
    return sum(2 * (1 + n % SHELVES) * 2 / 0.9 + handling for n in range(parcels))
