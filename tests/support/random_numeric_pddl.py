"""Seeded random FOND PDDL tasks with numeric fluents. Most have few states."""

import random
from functools import cache

from tests.support.pddl_oracle import Oracle, values_in
from tests.support.small_pddl import texts

# "undefined" leaves values out and divides by functions; "clashes" lets updates of one step meet.
FEATURES = ("decimals", "products", "when", "quantifiers", "derived", "undefined", "clashes")
CHOICES = ("(oneof {} {})", "(probabilistic 0.5 {} 1/4 {})", "(probabilistic .3 {} .7 {})")
METRICS = [
    "",
    "(:metric minimize (total-cost))",
    "(:metric minimize (+ (* 2 (total-time)) (total-cost)))",
    "(:metric minimize (+ (* 0.5 (worn a)) (/ (total-cost) 2) (* (worn b) (size b)) 7))",
]


@cache
def random_numeric_task(seed, among=FEATURES, choices=CHOICES):
    """The texts of a domain and a problem, with a random choice `among` these features."""
    rng = random.Random(seed)
    domain, problem = Generator(rng, {x for x in among if rng.random() < 0.5}, choices).task()
    # Few random goals can be reached, so most tasks ask for where a short walk has ended.
    oracle = Oracle(domain, problem)
    state = oracle.initial
    for _ in range(4):
        if options := list(oracle.options(state).values()):
            state = rng.choice(list(rng.choice(options)))
    start = values_in(oracle.initial)
    moved = [
        f"({'>=' if value > start.get(name, 0) else '<='} {name} {value})"
        for name, value in sorted(values_in(state).items())
        if value != start.get(name) and not name.startswith("(worn")
    ]
    if moved and rng.random() < 0.8:
        problem = f"{problem.partition('(:goal')[0]}(:goal {rng.choice(moved)}))"
    return domain, problem


class Generator:
    def __init__(self, rng, features, choices=CHOICES):
        self.rng, self.features, self.choices = rng, features, choices
        self.atoms = ["(p)", "(q)", "(on {})"]
        self.free = []  # the functions that the action at hand has not yet updated

    def uses(self, feature, chance):
        return feature in self.features and self.rng.random() < chance

    def pick(self, forms, scope):
        return self.rng.choice(forms).format(self.rng.choice([*scope, *scope, "a", "b"]))

    def numeral(self):
        return self.rng.choice(["0.5", "1.5", "2.25"] if self.uses("decimals", 0.3) else "011223")

    def fluent(self, scope):
        return self.pick(["(x)", "(x)", "(y)", "(level {})"], scope)

    def amount(self, scope, depth=1):
        kind = self.rng.random()
        if depth and kind < 0.3:
            left, right = self.fluent(scope), self.amount(scope, depth - 1)
            if self.uses("undefined", 0.3):
                return f"(/ {self.rng.choice([left, '2'])} {self.fluent(scope)})"
            if self.uses("products", 0.5):
                return f"(* {left} {right})"
            return self.rng.choice([f"(+ {left} {right})", f"(- {right} {left})", f"(- {left})"])
        if kind < 0.5:
            return self.rng.choice([self.fluent(scope), self.pick(["(size {})"], scope)])
        return self.numeral()

    def condition(self, scope, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.2:
            parts = [self.condition(scope, depth - 1) for _ in range(2)]
            return f"({rng.choice(['and', 'or', 'or', 'imply'])} {' '.join(parts)})"
        if depth and self.uses("quantifiers", 0.15):
            body = self.condition([*scope, "?v"], depth - 1)
            return f"({rng.choice(['forall', 'exists'])} (?v) {body})"
        if depth and rng.random() < 0.2:
            return f"(not {self.condition(scope, depth - 1)})"
        if rng.random() < 0.3:
            return self.pick(self.atoms, scope)
        sign = rng.choice(["<", "<=", "=", ">=", ">"])
        return f"({sign} {self.fluent(scope)} {self.amount(scope)})"

    def update(self, scope):
        rng = self.rng
        target = self.fluent(scope)
        if "clashes" not in self.features:
            if not self.free:
                return "(and)"
            target = self.pick([self.free.pop()], scope)
        word = rng.choice(["increase", "increase", "decrease", "assign"])
        if "?w" in scope and "clashes" not in self.features:
            word = "increase"
        elif self.uses("products", 0.2) and "clashes" not in self.features:
            word = rng.choice(["scale-up", "scale-down"])
            return f"({word} {target} {rng.choice(['2', '-1', '(size a)'])})"
        return f"({word} {target} {self.amount(scope)})"

    def cost(self, scope):
        number = self.fluent(scope)
        amount = self.rng.choice(["1", "3", "0.5", "(size b)", f"(* {number} {number})"])
        return f"(increase {self.pick(['(total-cost)', '(worn {})'], scope)} {amount})"

    def effect(self, scope, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.4:
            one, other = [self.effect(scope, depth - 1) for _ in range(2)]
            return rng.choice(self.choices).format(one, other)
        if depth and self.uses("when", 0.4):
            return (
                f"(when {self.condition(scope, 1)} {self.effect(scope, depth - rng.randint(0, 1))})"
            )
        if depth and self.uses("quantifiers", 0.2):
            return f"(forall (?w) {self.effect([*scope, '?w'], depth - 1)})"
        if depth and rng.random() < 0.3:
            return f"(and {self.effect(scope, depth - 1)} {self.effect(scope, depth - 1)})"
        if rng.random() < 0.3:
            return rng.choice(["{}", "{}", "(not {})"]).format(self.pick(self.atoms[:3], scope))
        return self.cost(scope) if rng.random() < 0.15 else self.update(scope)

    def action(self, number):
        rng, scope = self.rng, self.rng.choice([[], ["?o"]])
        self.free = rng.sample(["(x)", "(y)", "(level {})"], 3)
        effect = f"{self.effect(scope)} {self.effect(scope)} {self.cost(scope)}"
        tests = [self.condition(scope) for _ in range(rng.randint(0, 1))]
        tests += [f"(<= 0 {x}) (<= {x} 3)" for x in ("(x)", "(level a)", "(level b)", "(y)")][
            : 3 if "undefined" in self.features else 4
        ]
        return (
            f"\n(:action act{number} :parameters ({' '.join(scope)})"
            f"\n :precondition (and {' '.join(tests)})\n :effect (and {effect}))"
        )

    def task(self):
        rng, axioms = self.rng, ""
        if "derived" in self.features:
            axioms = f"(:derived (fit ?o) (or {self.condition(['?o'])} (and (fit a) (> (x) 1))))"
            self.atoms.append("(fit {})")
        actions = "".join(self.action(number) for number in range(rng.randint(3, 4)))
        values = [f"(= {x} {self.numeral()})" for x in ("(x)", "(level a)", "(level b)")]
        values += [] if self.uses("undefined", 0.7) else [f"(= (y) {self.numeral()})"]
        size = rng.choice("012" if "undefined" in self.features else "12")
        return texts(
            "(:constants a b) (:predicates (p) (q) (on ?o)) "
            f"(:functions (x) (y) (level ?o) (size ?o) (worn ?o) (total-cost)) {axioms} {actions}",
            rng.choice(METRICS),
            f"{' '.join(values)} (= (size a) {size}) (= (size b) 2) (= (worn a) 0) (= (worn b) 1)",
            f"(and {self.condition([], 1)} {self.condition([])})",
        )
