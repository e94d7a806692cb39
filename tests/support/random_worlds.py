"""Random propositional tasks with more states, loops and dead ends than the lifted ones have."""

import random


def random_world(seed):
    """A walker on a random map, with switches that its steps read and disturb."""
    rng = random.Random(seed)
    places = [f"at{n}" for n in range(rng.randint(2, 7))]
    switches = [f"s{n}" for n in range(rng.randint(2, 5))]
    risk, pickiness = rng.choice([0.3, 0.6, 0.9]), rng.choice([1, 2, 3])

    def literals(most):
        chosen = rng.sample(switches, rng.randint(0, min(most, len(switches))))
        return " ".join(rng.choice([f"({s})", f"({s})", f"(not ({s}))"]) for s in chosen)

    def outcome(here):
        parts = [literals(2)]
        if here is not None:
            ahead = min(here + 1, len(places) - 1)
            parts.append(f"(not ({places[here]})) ({rng.choice([places[ahead], *places[:-1]])})")
        if rng.random() < 0.15:
            parts.append(f"(when (and {literals(2)}) (and {literals(2)}))")
        return f"(and {' '.join(parts)})"

    def action(number):
        here = rng.randrange(len(places) - 1) if rng.random() < 0.85 else None
        place = "" if here is None else f"({places[here]})"
        count = rng.randint(2, 3) if rng.random() < risk else 1
        return (
            f"(:action a{number} :parameters () :precondition (and {place} {literals(pickiness)})"
            f" :effect (oneof {' '.join(outcome(here) for _ in range(count))}))"
        )

    actions = [action(number) for number in range(rng.randint(2, 6) * len(places))]
    predicates = " ".join(f"({name})" for name in places + switches)
    initial = " ".join(f"({name})" for name in switches if rng.random() < 0.6)
    return (
        f"(define (domain world) (:predicates {predicates}) {' '.join(actions)})",
        f"(define (problem walk) (:domain world) (:init (at0) {initial})"
        f" (:goal (and ({places[-1]}) {literals(2)})))",
    )


def random_trail(seed):
    """A mostly one-way trail with supplies to use up, fixed gains, costs and free steps."""
    rng, length = random.Random(seed), 6

    def action(number):
        here, supply = rng.randrange(length), f"(s{rng.randrange(6)})"
        to = min(here + rng.choice([-1, 0, 1, 1, 1, 2]), length)
        needs, effects = [f"(at{here})"], [f"(not (at{here})) (at{max(to, 0)})"]
        if rng.random() < 0.5:
            needs.append(supply), effects.append(f"(not {supply})")
        elif rng.random() < 0.3:
            needs.append("(not (used))"), effects.append("(used)")
        needs += rng.choice([[], [], ["(fit)"], ["(key)"]])
        risk = rng.choice(["(not (fit))", "(fit)", "(key)", "(when (key) (fit))", "(and)"])
        return (
            f"(:action a{number} :precondition (and {' '.join(needs)}) :effect (and"
            f" (increase (total-cost) {rng.choice([0, 1, 1, 4])}) (probabilistic 0.3 {risk})"
            f" (probabilistic {rng.choice([0.5, 1])} (and {' '.join(effects)}))))"
        )

    supplies = " ".join(f"(s{n})" for n in range(6))
    places = " ".join(f"(at{n})" for n in range(length + 1))
    return (
        f"(define (domain d) (:predicates {places} {supplies} (fit) (key) (used))"
        f" (:functions (total-cost)) {' '.join(map(action, range(20)))})",
        f"(define (problem p) (:domain d) (:init (at0) (fit) {supplies}) (:goal (at{length}))"
        " (:metric minimize (total-cost)))",
    )


def random_expedition(seed):
    """A tour with fuel and spare parts. Now and then a part or a level is not like the others."""
    rng = random.Random(seed)
    places, levels, parts = range(4), range(rng.randint(4, 7)), range(rng.randint(3, 4))
    roads = [f"(road p{a} p{b})" for a in places for b in places if a != b and rng.random() < 0.6]
    odd_level = f"({rng.choice(['=', '>=', '<='])} (fuel) {rng.choice(levels)})"
    odd_part = rng.choice(["", "", "", f"(odd x{rng.choice(parts)})"])
    burn, gain = "(decrease (fuel) 1)", f"(increase (fuel) {rng.choice([1, 1, 2])})"
    gain = rng.choice([gain, f"(oneof (and) {gain})", f"(assign (fuel) {rng.choice(levels)})"])
    slip = rng.choice(["(not (whole))", "(not (whole))", "(not (at ?b)) (lost)", ""])
    mended = rng.choice(["(whole)", "(oneof (whole) (and))"])
    extra = rng.choice(
        [
            "",
            f"(:action fill :precondition (and (at p1) (< (fuel) {levels[-2]})) :effect {gain})",
            f"(:action glide :precondition {odd_level} :effect (seen p3))",
            """(:action signal :parameters (?x - part) :precondition (and (held ?x) (odd ?x))
              :effect (and (seen p2) (not (held ?x))))""",
        ]
    )
    more = rng.choice(["", "(seen p1)", "(at p0)", "(held x0)"])
    return (
        f"""(define (domain d) (:types place part)
          (:constants {" ".join(f"p{n}" for n in places)} - place)
          (:predicates (at ?a) (road ?a ?b) (odd ?x) (seen ?a) (whole)
            (lost) (stock ?x) (held ?x))
          (:functions (fuel))
          (:action go :parameters (?a ?b - place)
            :precondition (and (at ?a) (road ?a ?b) (>= (fuel) 1) (whole) (not (lost)))
            :effect (and (not (at ?a)) (at ?b) (seen ?b) {burn} (oneof (and) (and {slip}))))
          (:action take :parameters (?x - part) :precondition (and (at p0) (stock ?x))
            :effect (and (held ?x) (not (stock ?x))))
          (:action mend :parameters (?x - part)
            :precondition (and (held ?x) (not (whole)) (not (odd ?x)))
            :effect (and (not (held ?x)) {mended}))
          {extra})""",
        f"""(define (problem p) (:domain d)
          (:objects {" ".join(f"x{n}" for n in parts)} - part)
          (:init (at p0) (whole) (= (fuel) {rng.choice(levels[2:])}) {" ".join(roads)}
            {odd_part} {" ".join(f"(stock x{n})" for n in parts)})
          (:goal (and (seen p2) (seen p3) {more})))""",
    )
