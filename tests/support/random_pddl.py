"""Seeded random FOND PDDL tasks, small enough for brute force."""

import random

FEATURES = ("negation", "disjunction", "quantifiers", "when", "derived", "costs", "position")


def random_task(seed, features=None):
    """The texts of a domain and a problem, with these FEATURES or else a random choice of them.

    "position" is a predicate that usually holds of one place, with choices conditional on it.
    """
    rng = random.Random(seed)
    if features is None:
        features = [feature for feature in FEATURES if rng.random() < 0.55]
    return _Generator(rng, set(features)).task()


def random_choices(seed):
    """A task whose actions make several overlapping choices about a few facts."""
    rng = random.Random(seed)
    atoms = ["(p)", "(q)", "(r)", "(s)"]

    def literal():
        return rng.choice(["{}", "(not {})"]).format(rng.choice(atoms))

    def effect(depth):
        kind = rng.random()
        if kind < 0.3:
            return f"(when {literal()} {effect(depth)})"
        if depth and kind < 0.5:
            return f"(and {choice(depth - 1)} {choice(depth - 1)})"
        return f"(increase (total-cost) {rng.randint(1, 3)})" if kind > 0.9 else literal()

    def choice(depth):
        weights = rng.choice([["0.3"], ["0.1"], ["1/2", "1/4"], ["0.8", "0.2"]])
        drawn = f"(probabilistic {' '.join(f'{w} {effect(depth)}' for w in weights)})"
        even = f"(oneof {effect(depth)} {effect(0)} {rng.choice(['', '(and)'])})"
        return rng.choice([drawn, drawn, even, f"(when {literal()} {drawn})"])

    actions = [
        f"(:action act{number} :precondition {rng.choice(['(and)', literal()])} :effect (and "
        f"{effect(0)} {' '.join(choice(rng.random() < 0.3) for _ in range(rng.randint(2, 4)))}))"
        for number in range(2)
    ]
    return (
        f"(define (domain random) (:predicates (never) {' '.join(atoms)}) {' '.join(actions)})",
        f"(define (problem random) (:init {' '.join(rng.sample(atoms, 2))}) (:goal (never))"
        "(:metric minimize (total-cost)))",
    )


class _Generator:
    def __init__(self, rng, features):
        self.rng = rng
        self.features = features
        self.objects = {"place": ["a", "b", "c"][: rng.randint(2, 3)], "box": ["k"], "none": []}
        self.objects["thing"] = self.objects["object"] = self.objects["place"] + ["k"]
        self.fluents = {f"p{i}": [] for i in range(rng.randint(2, 3))}
        self.fluents["mark"] = [rng.choice(["place", "place", "thing"])]
        self.statics = {"link": ["place", "place"], "good": ["thing"]}
        self.readable = self.fluents | self.statics
        if "position" in features:
            self.readable["at"] = ["place"]
        self.added = []
        # A run often has to pass through stages, or nearly every plan would be one step long.
        self.stages = rng.choice([0, 2, 2, 3])

    def uses(self, feature, chance):
        return feature in self.features and self.rng.random() < chance

    def term(self, kind, scope):
        fitting = [name for name, other in scope.items() if other in (kind, "none")]
        if scope and self.rng.random() < 0.85:
            return self.rng.choice(fitting or list(scope))
        return self.rng.choice(self.objects[kind])

    def atom(self, predicates, scope):
        name = self.rng.choice(list(predicates))
        return f"({' '.join([name, *(self.term(kind, scope) for kind in predicates[name])])})"

    def variable(self, scope):
        name = self.rng.choice(["?u", "?v", "?x"])  # sometimes hides a parameter
        kind = self.rng.choice(["place"] * 5 + ["thing", "box", "none"])
        return f"({name} - {kind})", scope | {name: kind}

    def condition(self, scope, depth=2, recursive=None):
        """`recursive` holds predicates that may be used only positively."""
        rng = self.rng
        if depth and self.uses("disjunction", 0.25):
            if rng.random() < 0.3:
                left = self.condition(scope, depth - 1)
                return f"(imply {left} {self.condition(scope, depth - 1, recursive)})"
            parts = [self.condition(scope, depth - 1, recursive) for _ in range(rng.randint(2, 3))]
            return f"(or {' '.join(parts)})"
        if depth and self.uses("quantifiers", 0.22):
            variable, inner = self.variable(scope)
            body = self.condition(inner, depth - 1, recursive)
            return f"({rng.choice(['forall', 'exists'])} {variable} {body})"
        if depth and rng.random() < 0.25:
            parts = [self.condition(scope, depth - 1, recursive) for _ in range(2)]
            return f"(and {' '.join(parts)})"
        if self.uses("negation", 0.3):
            return f"(not {self.condition(scope, depth if 'disjunction' in self.features else 0)})"
        if scope and rng.random() < 0.08:
            return f"(= {self.term('place', scope)} {self.term('thing', scope)})"
        return self.atom(recursive if recursive and rng.random() < 0.4 else self.readable, scope)

    def effect(self, scope, depth=3, choices=2):
        rng = self.rng
        if depth and choices and rng.random() < 0.35:
            parts = [self.effect(scope, depth - 1, choices - 1) for _ in range(rng.randint(2, 3))]
            if rng.random() < 0.15:
                return (
                    f"(probabilistic 0.5 {parts[0]} {rng.choice(['1/2', '0.2', '0'])} {parts[1]})"
                )
            return f"(oneof {' '.join(parts)})"
        if depth and self.uses("when", 0.3):
            return f"(when {self.condition(scope, 1)} {self.effect(scope, depth - 1, choices)})"
        if depth and self.uses("quantifiers", 0.15):
            variable, inner = self.variable(scope)
            return f"(forall {variable} {self.effect(inner, min(depth - 1, 1), choices)})"
        if depth and rng.random() < 0.55:
            parts = [self.effect(scope, depth - 1, choices - i) if choices else "" for i in (0, 1)]
            return f"(and {self.effect(scope, 0)} {' '.join(parts[: rng.randint(1, 2)])})"
        if self.uses("costs", 0.15):
            return self.cost(scope)
        if rng.random() < 0.07:
            return "(and)"
        atom = self.atom(self.fluents, scope)
        if rng.random() < 0.35:
            return f"(not {atom})"
        self.added.append(atom.strip("()").split()[0])
        return atom

    def cost(self, scope):
        amount = self.rng.choice(["0", "1", "2", "5", "0.5", f"(toll {self.term('place', scope)})"])
        return f"(increase (total-cost) {amount})"

    def movement(self):
        """An action that mostly keeps `at` true of one place at most."""
        rng = self.rng

        def step(place):
            target = rng.choice(self.objects["place"])
            leave = f"(not (at {place}))" if rng.random() < 0.93 else ""
            extra = self.effect({place: "place"} if place[0] == "?" else {}, 0)
            return rng.choice([f"(and {leave} (at {target}))"] * 2 + [extra, "(and)"])

        style = rng.randrange(4)
        if style == 0:
            slip = rng.choice(["(at ?y)", "(oneof (at ?y) (at ?x))", "(oneof (at ?y) (and))"])
            return f":parameters (?x ?y - place) :precondition (and (at ?x) (link ?x ?y))\
                :effect (and (not (at ?x)) {slip})"
        if style == 1:
            return f":effect (forall (?l - place) (when (at ?l) (oneof {step('?l')} {step('?l')})))"
        if style == 2:
            return ":effect (forall (?l ?m - place) (when (and (at ?l) (link ?l ?m))\
                (oneof (and) (and (not (at ?l)) (at ?m)))))"
        cases = [
            f"(when (at {place}) (oneof {' '.join(step(place) for _ in range(rng.randint(2, 3)))}))"
            for place in self.objects["place"]
        ]
        return f":effect (and {' '.join(cases)})"

    def progress(self, stage):
        """An effect that leaves a stage, perhaps not forwards."""
        ahead = f"(s{stage + 1})"
        other = self.rng.choice([f"(s{self.rng.randint(0, self.stages)})"] * 4 + ["(and)"])
        arrive = ahead if self.rng.random() < 0.7 else f"(oneof {ahead} {other})"
        return f"(not (s{stage})) {arrive}"

    def action(self, number):
        rng = self.rng
        names = ["?x", "?y"][: rng.choice([0, 0, 1, 1, 2])]
        scope = {name: rng.choice(["place", "place", "thing"]) for name in names}
        parameters = " ".join(f"{name} - {kind}" for name, kind in scope.items())
        tests = [self.condition(scope) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        effect = f"{self.effect(scope, 0)} {self.effect(scope)}"
        if number < self.stages or (self.stages and rng.random() < 0.5):
            stage = number % self.stages
            tests = [f"(s{stage})", *tests[: rng.randint(0, 1)]]
            effect += f" {self.progress(stage)}"
        cost = self.cost(scope) if self.uses("costs", 0.8) else ""
        return (
            f":parameters ({parameters})\n    :precondition (and {' '.join(tests)})\n"
            f"    :effect (and {effect} {cost})"
        )

    def axioms(self):
        """Two groups of predicates, each recursive in itself and free to negate what is before."""
        sections = []
        for group in ({"near": ["place"], "odd": []}, {"safe": []}):
            for name in [*group, self.rng.choice(list(group))]:
                scope = dict.fromkeys(["?x"] if group[name] else [], "place")
                body = self.condition(scope, 2, group)
                if scope and self.rng.random() < 0.4:
                    body = f"(or {body} (exists (?z - place) (and (near ?z) (link ?z ?x))))"
                sections.append(f"(:derived ({name}{' ?x - place' * len(scope)}) {body})")
            self.readable |= group
        self.rng.shuffle(sections)
        return sections

    def initial(self):
        rng, places, things = self.rng, self.objects["place"], self.objects["thing"]
        facts = [f"(link {a} {b})" for a in places for b in places if rng.random() < 0.5]
        facts += [f"(good {thing})" for thing in things if rng.random() < 0.6]
        facts += [f"(mark {place})" for place in places if rng.random() < 0.35]
        facts += [f"({p})" for p, kinds in self.fluents.items() if not kinds and rng.random() < 0.4]
        facts += ["(s0)"]
        if "position" in self.features:
            facts += [f"(at {place})" for place in rng.sample(places, 1 + (rng.random() < 0.1))]
        if "costs" in self.features:
            facts += [f"(= (toll {thing}) {rng.randint(0, 4)})" for thing in things]
        return facts

    def goal(self, initial):
        rng = self.rng
        wanted = {name: self.readable[name] for name in self.added} or self.fluents
        if "position" in self.features:
            wanted = wanted | {"at": ["place"]}
        atoms = [self.atom(wanted, {}) for _ in range(8)]
        parts = [atom for atom in atoms if atom not in initial][: rng.randint(1, 3)]
        if self.stages:
            parts = [f"(s{self.stages})", *parts[: rng.randint(0, 1)]]
        if rng.random() < 0.3 or not parts:
            parts.append(self.condition({}))
        return f"(and {' '.join(parts)})"

    def task(self):
        rng = self.rng
        predicates = [
            f"({name}{''.join(f' ?a{i}' for i in range(len(kinds)))})"
            for name, kinds in self.readable.items()
        ]
        predicates += [f"(s{stage})" for stage in range(self.stages + 1)]
        predicates += ["(near ?a0)"] if "derived" in self.features else []  # used with any type
        sections = self.axioms() if "derived" in self.features else []
        bodies = [self.action(number) for number in range(rng.randint(3, 6))]
        if "position" in self.features:
            bodies += [self.movement() for _ in range(2)]
        for number, body in enumerate(bodies):
            sections.append(f"(:action act{number if rng.random() < 0.9 else 0} {body})")
        initial = self.initial()
        metric = "(:metric minimize (total-cost))" if self.uses("costs", 0.9) else ""
        domain = [
            "(define (domain random)",
            "(:types place box none - thing)",
            f"(:constants {' '.join(self.objects['place'])} - place k - box)",
            f"(:predicates {' '.join(predicates)})",
            "(:functions (total-cost) (toll ?t - thing))",
            *sections,
        ]
        problem = (
            f"(define (problem random) (:domain random)\n  (:init {' '.join(initial)})\n"
            f"  (:goal {self.goal(initial)}) {metric})\n"
        )
        return "\n  ".join(domain) + ")\n", problem
