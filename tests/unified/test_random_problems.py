"""Random problems, judged by brute force over the library's own simulator, and by its validator."""

import os
from fractions import Fraction
from itertools import product
from math import inf
from random import Random

import pytest

up = pytest.importorskip("unified_planning.shortcuts")

from unified_planning.engines import SequentialPlanValidator, UPSequentialSimulator  # noqa: E402
from unified_planning.model import ContingentProblem, SensingAction  # noqa: E402
from unified_planning.model.fluent import get_all_fluent_exp  # noqa: E402
from unified_planning.model.walkers import StateEvaluator  # noqa: E402

from planner.unified import Engine  # noqa: E402

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", 60)))
PRICES = [
    [0, 1, 2, 5],
    [Fraction(1, 3), Fraction(2, 7), 1, Fraction(13, 21)],
    [0.1, 0.2, 0.3, 0.30000000000000004],
    [10**20, 10**20 + 1, 2 * 10**20 + 1, 1],
    [Fraction(1, 10**30), Fraction(3, 10**30), 1, 0],
]


class Drawn:
    """A problem, and a `twin` that the simulator can run from any state, with its `starts`."""

    def __init__(self, seed, contingent):
        self.random = random = Random(seed)
        thing = up.UserType("Object")
        self.types = [thing, up.UserType("object", thing), up.UserType("A (place)")]
        names = ["a b", "A B", "?x)"]
        self.objects = [up.Object(*pair) for pair in zip(names, self.types, strict=True)]
        self.fluents = [up.Fluent("p"), up.Fluent("P"), up.Fluent("=", x=thing)]
        self.fluents.append(up.Fluent("not", x=random.choice(self.types[1:]), y=self.types[2]))
        self.fare = up.Fluent("total-cost", up.RealType(), x=thing)
        self.problem, self.twin = (ContingentProblem if contingent else up.Problem)(), up.Problem()
        self.prices = random.choice(PRICES)
        fares = [random.choice(self.prices) for _ in range(2)]
        defaults = [random.random() < 0.3 for _ in self.fluents]
        for problem in self.problem, self.twin:
            problem.add_objects(self.objects)
            for fluent, default in zip(self.fluents, defaults, strict=True):
                problem.add_fluent(fluent, default_initial_value=default)
            problem.add_fluent(self.fare, default_initial_value=fares[0])
            problem.set_initial_value(self.fare(self.objects[0]), fares[1])
        self.atoms = [x for f in self.fluents for x in get_all_fluent_exp(self.problem, f)]
        self.hidden = random.sample(self.atoms, random.randint(1, 3)) if contingent else []
        self.starts = self.draw_starts()
        costs = dict(self.draw_action(number) for number in range(random.randint(4, 6)))
        shuffle = up.InstantaneousAction("shuffle")  # so that the simulator takes nothing as static
        for atom in self.atoms:
            shuffle.add_effect(atom, True)
        self.twin.add_action(shuffle)
        for atom in random.sample(self.atoms, 2):
            self.problem.add_goal(up.Not(atom) if self.starts[0][atom] else atom)
        if random.random() < 0.3:
            self.problem.add_goal(self.formula([], 2))
        self.twin.add_goal(up.And(self.problem.goals))
        listed = {action: cost for action, cost in costs.items() if random.random() < 0.8}
        self.metric = up.MinimizeActionCosts(listed, default=random.choice(self.prices))
        self.problem.add_quality_metric(self.metric)

    def draw_starts(self):
        random, problem = self.random, self.problem
        for atom in self.atoms:
            if atom not in self.hidden and random.random() < 0.3:
                problem.set_initial_value(atom, random.random() < 0.5)
        values = {atom: problem.initial_value(atom).is_true() for atom in self.atoms}
        ways = [*product((False, True), repeat=len(self.hidden))]
        signs = [random.random() < 0.8 for _ in self.hidden]
        literals = [x if sign else up.Not(x) for x, sign in zip(self.hidden, signs, strict=True)]
        kind = random.choice(["oneof", "or", "unknown"]) if len(self.hidden) > 1 else "unknown"
        if len(self.hidden) == 3 and random.random() < 0.4:
            a, b, c = self.hidden
            problem.add_oneof_initial_constraint([up.Implies(a, b), up.Iff(b, c) & a])
            ways = [(a, b, c) for a, b, c in ways if (b or not a) != (b == c and a)]
        elif kind == "unknown":
            for atom in self.hidden:
                problem.add_unknown_initial_constraint(atom)
        else:
            getattr(problem, f"add_{kind}_initial_constraint")(literals)
            most = 1 if kind == "oneof" else inf
            ways = [x for x in ways if 1 <= sum(map(bool.__eq__, x, signs)) <= most]
            if random.random() < 0.3:
                known = random.choice(ways)[0]
                problem.set_initial_value(self.hidden[0], known)
                ways = [way for way in ways if way[0] == known]
        return [values | dict(zip(self.hidden, way, strict=True)) for way in ways]

    def term(self, kind, scope):
        fitting = [x for x in [*self.objects, *scope, *scope] if kind.is_compatible(x.type)]
        return self.random.choice(fitting)

    def atom(self, scope):
        fluent = self.random.choice(self.fluents)
        return fluent(*[self.term(each.type, scope) for each in fluent.signature])

    def formula(self, scope, depth):
        random = self.random
        roll = random.random()
        if not depth or roll < 0.3:
            if roll < 0.03:
                return random.choice([up.TRUE(), up.FALSE(), up.LT(1, 2), up.Equals(1, 2)])
            if roll < 0.1:
                # The library's own simplifier fails on the equality of a variable of a subtype.
                widest = [x for x in scope if x.type == self.types[0]]
                return up.Equals(*[self.term(self.types[0], widest) for _ in range(2)])
            return self.atom(scope) if random.random() < 0.6 else up.Not(self.atom(scope))
        if roll < 0.45:
            variable = up.Variable("v", random.choice(self.types))  # it may shadow another
            body = self.formula([*scope, variable], depth - 1)
            return random.choice([up.Forall, up.Exists])(body, variable)
        if roll < 0.55:
            return up.Not(self.formula(scope, depth - 1))
        join = random.choice([up.And, up.Or, up.Implies, up.Iff, up.Iff])
        return join(self.formula(scope, depth - 1), self.formula(scope, depth - 1))

    def draw_action(self, number):
        random = self.random
        senses = self.hidden and random.random() < 0.5
        name = ["go", "Go", "go on", "(go)", "hidden 0", "done"][number]
        parameters = {"v": self.types[0]} if random.random() < 0.6 else {}
        action = (SensingAction if senses else up.InstantaneousAction)(name, **parameters)
        plain, scope = up.InstantaneousAction(name, **parameters), action.parameters
        needs = [self.formula(scope, random.randint(0, 3))] if random.random() < 0.6 else []
        if self.hidden and not senses and random.random() < 0.6:
            needs = [random.choice([up.Not, up.And])(random.choice(self.hidden))]
        effects = []
        for _ in range(random.randint(0 if senses else 2, 3)):
            each = [up.Variable("w", random.choice(self.types))] if random.random() < 0.2 else []
            inner = [*scope, *each]
            value = self.formula(inner, 1) if random.random() < 0.2 else random.random() < 0.65
            condition = self.formula(inner, 2) if random.random() < 0.25 else True
            effects.append((self.atom(inner), value, condition, each))
        for either, problem in (action, self.problem), (plain, self.twin):
            for need in needs:
                either.add_precondition(need)
            for effect in effects:
                either.add_effect(*effect)
            problem.add_action(either)
        if senses:
            action.add_observed_fluents([random.choice(self.hidden), self.atom(scope)])
        price, fare = random.choice(self.prices), self.fare(self.term(self.types[0], scope))
        return action, random.choice([price, price, fare, fare + price, fare * 2, fare / 3])


class Oracle:
    """A state is the set of its true atoms."""

    def __init__(self, drawn):
        self.drawn, self.simulator = drawn, UPSequentialSimulator(drawn.twin)
        self.starts = frozenset(frozenset(x for x in way if way[x]) for way in drawn.starts)
        self.moves = [
            (action, tuple(map(up.ObjectExp, row)))
            for action in drawn.problem.actions
            for row in product(*[drawn.problem.objects(x.type) for x in action.parameters])
        ]
        self.costs = {self.key(move): self.cost(*move) for move in self.moves}
        self.results, self.goals = {}, {}

    def key(self, move):
        return move[0].name, move[1]

    def full(self, state):
        values = {atom: up.Bool(atom in state) for atom in self.drawn.atoms}
        return self.simulator.get_initial_state().make_child(values)

    def bound(self, node, action, row):
        return node.substitute(dict(zip(action.parameters, row, strict=True)))

    def cost(self, action, row):
        node = self.bound(self.drawn.metric.get_action_cost(action), action, row)
        return StateEvaluator(self.drawn.twin).evaluate(node, self.full(())).constant_value()

    def observed(self, action, row):
        return {self.bound(x, action, row) for x in getattr(action, "observed_fluents", ())}

    def after(self, state, move):
        name, row = key = self.key(move)
        if (state, key) not in self.results:
            step = self.full(state), self.drawn.twin.action(name), row
            new = self.simulator.apply(*step) if self.simulator.is_applicable(*step) else None
            true = new and frozenset(x for x in self.drawn.atoms if new.get_value(x).is_true())
            self.results[state, key] = true
        return self.results[state, key]

    def is_goal(self, state):
        if state not in self.goals:
            self.goals[state] = self.simulator.is_goal(self.full(state))
        return self.goals[state]

    def least_cost(self):
        options, todo = {}, [self.starts]
        while todo:
            if (belief := todo.pop()) in options:
                continue
            options[belief] = []
            for move in () if all(map(self.is_goal, belief)) else self.moves:
                if None not in (states := {self.after(state, move) for state in belief}):
                    seen = self.observed(*move)
                    parts = {frozenset(x for x in states if x & seen == y & seen) for y in states}
                    options[belief].append((self.costs[self.key(move)], parts))
                    todo += parts
        values = {x: 0 if all(map(self.is_goal, x)) else inf for x in options}
        while True:
            better = {
                belief: min([values[belief], *[c + max(map(values.get, x)) for c, x in ways]])
                for belief, ways in options.items()
            }
            if better == values:
                return values[self.starts]
            values = better

    def run(self, plan, state):
        node, spent = plan.root_node, 0
        while node is not None:
            move = node.action_instance.action, node.action_instance.actual_parameters
            state, spent = self.after(state, move), spent + self.costs[self.key(move)]
            assert state is not None
            assert all(set(seen) <= self.observed(*move) for seen, _ in node.children)
            fitting = [
                child
                for seen, child in node.children
                if all(value.is_true() == (atom in state) for atom, value in seen.items())
            ]
            (node,) = fitting or [None]
        assert self.is_goal(state)
        return spent


def solved(drawn, least):
    """The plans of the default strategy, and then of an optimal one."""
    assert Engine.supports(drawn.problem.kind)
    for strategy in None, drawn.random.choice(["astar", "astar", "ucs", "idastar"]):
        result = Engine(strategy).solve(drawn.problem)
        wanted = {"SOLVED_OPTIMALLY"} if strategy else {"SOLVED_OPTIMALLY", "SOLVED_SATISFICING"}
        assert result.status.name in ({"UNSOLVABLE_PROVEN"} if least == inf else wanted)
        if result.plan is not None:
            yield result.plan, result.status.name == "SOLVED_OPTIMALLY"


@pytest.mark.parametrize("seed", SEEDS)
def test_classical_problems(seed):
    drawn = Drawn(seed, contingent=False)
    least = Oracle(drawn).least_cost()
    for plan, optimal in solved(drawn, least):
        verdict = SequentialPlanValidator().validate(drawn.problem, plan)
        assert verdict.status.name == "VALID"
        assert not optimal or verdict.metric_evaluations[drawn.metric] == least


@pytest.mark.parametrize("seed", SEEDS)
def test_contingent_problems(seed):
    drawn = Drawn(seed, contingent=True)
    oracle = Oracle(drawn)
    least = oracle.least_cost()
    for plan, optimal in solved(drawn, least):
        worst = max(oracle.run(plan, start) for start in oracle.starts)
        assert not optimal or worst == least
