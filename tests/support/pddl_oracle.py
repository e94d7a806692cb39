"""An interpreter of well-formed PDDL and a brute-force solver that share nothing with planner.

    oracle = Oracle(domain_text, problem_text)
    oracle.strong, oracle.strong_cyclic, oracle.worst_cost, oracle.worst_depth
    oracle.odds(state)               # as `options`, with probabilities and mean costs
    oracle.check(rules, guarantee)   # the rules of a plan file; raises AssertionError

A state is a frozenset of atoms such as "(at a)", static and derived ones included. It also has
"(= (fuel t) 7/2)" for each value of a function that effects change, but for `total-cost`.
"""

import math
import operator
from collections import Counter, defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import product

_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_UPDATES = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/", "assign": "="}
_TESTS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}


class Undefined(Exception):
    """A function has no value, a divisor is 0, or two updates clash."""


class TooLarge(Exception):
    """More states can be reached than the oracle's limit, or a number grows very long."""


def _parse(text):
    lines = [line.partition(";")[0] for line in text.lower().splitlines()]
    tokens = iter(" ".join(lines).replace("(", " ( ").replace(")", " ) ").split())

    def items():
        found = []
        for token in tokens:
            if token == ")":
                break
            found.append(items() if token == "(" else token)
        return found

    return items()[0]


def _typed(words):
    if "-" not in words:
        return [(word, "object") for word in words]
    dash = words.index("-")
    return [(word, words[dash + 1]) for word in words[:dash]] + _typed(words[dash + 2 :])


def _text(atom, binding):
    return f"({' '.join([binding.get(word, word) for word in atom])})"


def _changed(tree):
    if isinstance(tree, str) or not tree:
        return set()
    own = {tree[1][0]} if isinstance(tree[0], str) and tree[0] in _UPDATES else set()
    return own.union(*map(_changed, tree))


def values_in(state):
    pairs = [atom[3:-1].rsplit(" ", 1) for atom in state if atom.startswith("(= ")]
    return {name: Fraction(value) for name, value in pairs}


def _updated(state, updates):
    values = values_in(state)
    for name in {name for name, _, _ in updates}:
        signs, amounts = zip(*[(s, x) for other, s, x in updates if other == name], strict=True)
        if set(signs) == {"="} and len(set(amounts)) == 1:
            values[name] = amounts[0]
        elif name in values and (set(signs) <= {"+", "-"} or set(signs) <= {"*", "/"}):
            for sign, amount in zip(signs, amounts, strict=True):
                values[name] = _operate(sign, values[name], amount)
        else:
            raise Undefined
    if any(max(abs(x.numerator), x.denominator) > 10**15 for x in values.values()):
        raise TooLarge
    facts = [atom for atom in state if not atom.startswith("(= ")]
    return frozenset([*facts, *[f"(= {name} {value})" for name, value in values.items()]])


def _operate(sign, left, right):
    if sign == "/" and not right:
        raise Undefined
    return _SIGNS[sign](left, right)


class Oracle:
    def __init__(self, domain, problem, limit=math.inf):
        self._limit = limit
        self._sections = _parse(domain)[2:] + _parse(problem)[2:]
        self._supertypes = _typed(self._items(":types"))
        self._objects = _typed(self._items(":constants")) + _typed(self._items(":objects"))
        self._ranges = {}
        self._closures = {}
        self._steps = cache(self._find_steps)
        self._axioms = self._named(":derived")
        self._metric = (self._items(":metric") or ["minimize", ["total-time"]])[1]
        facts = self._items(":init")
        self._values = {_text(f[1], {}): Fraction(f[2]) for f in facts if f[0] == "="}
        changing = _changed(self._named(":action")) - {"total-cost"}
        atoms = [_text(f, {}) for f in facts if f[0] != "="]
        for name in [x for x in self._values if x.strip("()").split()[0] in changing]:
            atoms.append(f"(= {name} {self._values.pop(name)})")
        self.initial = self._close(frozenset(atoms))

    def is_goal(self, state):
        return self._holds(self._items(":goal")[0], {}, state, state)

    def options(self, state):
        """{(action name, schema number): {next state: largest cost}} of what applies."""
        return {
            key: {after: max(costs) for after, costs in results.items()}
            for key, results in self._steps(state).items()
        }

    def odds(self, state):
        """{(action name, schema number): {next state: (probability, mean cost)}}."""
        return {
            key: {
                after: (costs.total(), sum(c * p for c, p in costs.items()) / costs.total())
                for after, costs in results.items()
            }
            for key, results in self._steps(state).items()
        }

    def _find_steps(self, state):
        basic = frozenset(atom for atom in state if not self._is_derived(atom))
        found = {}
        for key, parts, binding in self._instances:
            if self._holds(parts.get(":precondition", []), binding, state, state):
                with suppress(Undefined):
                    effects = self._effects(parts.get(":effect", []), binding, state)
                    found[key] = self._results(basic, effects)
        return found

    def _results(self, basic, effects):
        results = {}
        for (adds, deletes, paid, updates), chance in effects.items():
            after = (_updated(basic, updates) if updates else basic) - deletes | adds
            cost = self._score(after, paid, 1) - self._score(basic, 0, 0)
            results.setdefault(self._close(after), Counter())[cost] += chance
        return results

    def _score(self, state, paid, time):
        self._values |= {"(total-cost)": paid, "(total-time)": time}
        return self._number(self._metric, {}, state)

    def _number(self, term, binding, state):
        if isinstance(term, str):
            return Fraction(term)
        if term[0] in _SIGNS:
            operands = [self._number(part, binding, state) for part in term[1:]]
            operands = [0, *operands] if len(operands) == 1 else operands
            return reduce(lambda left, right: _operate(term[0], left, right), operands)
        name = _text(term, binding)
        value = self._values[name] if name in self._values else values_in(state).get(name)
        if value is None:
            raise Undefined
        return value

    @cached_property
    def graph(self):
        """{state: its options} for all that can be reached. Runs end at goals."""
        return self._explore(self.options)

    @cached_property
    def worst_cost(self):
        """The least worst-case cost of a strong plan; inf if there is none."""
        return self._value(self.graph, lambda cost: cost)

    @cached_property
    def worst_depth(self):
        return self._value(self.graph, lambda cost: 1)

    @property
    def strong(self):
        return self.worst_cost < math.inf

    @cached_property
    def strong_cyclic(self):
        return self._is_strong_cyclic(self.graph)

    def solvable(self, guarantee):
        return self.strong if guarantee == "strong" else self.strong_cyclic

    def check(self, rules, guarantee):
        """Assert that the rules keep the guarantee. Returns their worst cost, inf if they loop."""

        def matches(literal, state):
            return literal[5:-1] not in state if literal.startswith("(not (") else literal in state

        def chosen(state):
            rule = next((r for r in rules if all(matches(x, state) for x in r["if"])), None)
            assert rule is not None, f"no rule for {sorted(state)}"
            for (name, schema), costs in self.options(state).items():
                if name == rule["then"] and rule.get("schema", schema) == schema:
                    return {(name, schema): costs}
            raise AssertionError(f"{rule['then']} does not apply in {sorted(state)}")

        graph = self._explore(chosen)
        cost = self._value(graph, lambda cost: cost)
        assert guarantee in ("strong", "strong-cyclic")
        assert self._is_strong_cyclic(graph), "a run can get stuck in a loop"
        assert guarantee != "strong" or cost < math.inf, "a run can loop"
        return cost

    def _explore(self, options):
        graph, todo = {}, [self.initial]
        for state in todo:
            if len(graph) > self._limit:
                raise TooLarge
            if state not in graph:
                graph[state] = {} if self.is_goal(state) else options(state)
                todo += [after for costs in graph[state].values() for after in costs]
        return graph

    def _value(self, graph, weigh):
        """Value iteration from above, so that a free loop never counts as a plan."""
        values = {state: 0 if self.is_goal(state) else math.inf for state in graph}
        changed = True
        while changed:
            changed = False
            for state in reversed(graph):
                for costs in graph[state].values():
                    value = max(weigh(cost) + values[after] for after, cost in costs.items())
                    if value < values[state]:
                        values[state], changed = value, True
        return values[self.initial]

    def _is_strong_cyclic(self, graph):
        alive, goals = set(graph), {state for state in graph if self.is_goal(state)}
        while True:
            hopeful = set(goals)
            while fresh := {
                state
                for state in alive - hopeful
                for costs in graph[state].values()
                if alive.issuperset(costs) and not hopeful.isdisjoint(costs)
            }:
                hopeful |= fresh
            if hopeful == alive:
                return self.initial in alive
            alive = hopeful

    def _named(self, keyword):
        return [section[1:] for section in self._sections if section[0] == keyword]

    def _items(self, keyword):
        return [item for section in self._named(keyword) for item in section]

    @cached_property
    def _instances(self):
        found, names = [], []
        for name, *rest in self._named(":action"):
            parts = {rest[i]: rest[i + 1] for i in range(0, len(rest), 2)}
            for binding in self._bindings(parts.get(":parameters", []), {}):
                key = (_text([name, *binding], binding), names.count(name))
                found.append((key, parts, binding))
            names.append(name)
        return found

    def _is_a(self, kind, wanted):
        if isinstance(wanted, list):
            return any(self._is_a(kind, option) for option in wanted[1:])
        above = (parent for child, parent in self._supertypes if child == kind != parent)
        return wanted in (kind, "object") or any(self._is_a(parent, wanted) for parent in above)

    def _bindings(self, variables, outer):
        if id(variables) not in self._ranges or not variables:
            pairs = _typed(variables)
            ranges = [
                sorted({name for name, kind in self._objects if self._is_a(kind, wanted)})
                for _, wanted in pairs
            ]
            names = [name for name, _ in pairs]
            rows = [dict(zip(names, row, strict=True)) for row in product(*ranges)]
            self._ranges[id(variables)] = (variables, rows)  # keeps the id from being reused
        return [outer | row for row in self._ranges[id(variables)][1]]

    def _holds(self, formula, binding, state, negated_state, negated=False):
        """Atoms under an odd number of negations are looked up in `negated_state`."""
        word = formula[0] if formula else "and"
        states = (state, negated_state, negated)
        if word == "not":
            return not self._holds(formula[1], binding, negated_state, state, not negated)
        if word in _TESTS and (word != "=" or list in map(type, formula)):
            try:
                left, right = [self._number(side, binding, state) for side in formula[1:]]
            except Undefined:
                return negated  # neither the test nor its negation holds
            return (left > right) - (left < right) in _TESTS[word]
        if word == "imply":
            return self._holds(["or", ["not", formula[1]], formula[2]], binding, *states)
        if word in ("and", "or"):
            answers = (self._holds(part, binding, *states) for part in formula[1:])
        elif word in ("forall", "exists"):
            inner = self._bindings(formula[1], binding)
            answers = (self._holds(formula[2], each, *states) for each in inner)
        elif word == "=":
            return _text(formula[1:2], binding) == _text(formula[2:], binding)
        else:
            return _text(formula, binding) in state
        return all(answers) if word in ("and", "forall") else any(answers)

    def _is_derived(self, atom):
        return any(atom.strip("()").split()[0] == head[0] for head, _ in self._axioms)

    def _close(self, basic):
        """Adds the derived atoms by the alternating fixpoint, which needs no strata."""
        if self._axioms and basic not in self._closures:
            assumed, state = None, basic
            while state != assumed:
                assumed, state, before = state, basic, None
                while state != before:
                    before = state
                    state |= {
                        _text([head[0], *binding], binding)
                        for head, body in self._axioms
                        for binding in self._bindings(head[1:], {})
                        if self._holds(body, binding, state, assumed)
                    }
            self._closures[basic] = state
        return self._closures.get(basic, basic)

    def _effects(self, effect, binding, state):
        """{(adds, deletes, total-cost paid, updates): probability} for an effect in the state."""
        word, empty = effect[0] if effect else "and", frozenset()
        if word == "when":
            fires = self._holds(effect[1], binding, state, state)
            return self._effects(effect[2] if fires else [], binding, state)
        if word in ("oneof", "probabilistic"):
            branches = [(Fraction(1, len(effect) - 1), part) for part in effect[1:]]
            if word == "probabilistic":
                branches = list(zip(map(Fraction, effect[1::2]), effect[2::2], strict=True))
                branches.append((1 - sum(weight for weight, _ in branches), []))
            mixed = Counter()
            for weight, part in branches:
                for each, chance in self._effects(part, binding, state).items():
                    mixed[each] += float(weight) * chance
            return +mixed
        if word == "and":
            pieces = [self._effects(part, binding, state) for part in effect[1:]]
        elif word == "forall":
            inner = self._bindings(effect[1], binding)
            pieces = [self._effects(effect[2], each, state) for each in inner]
        elif word in _UPDATES:
            name, amount = _text(effect[1], binding), self._number(effect[2], binding, state)
            if name == "(total-cost)":
                return {(empty, empty, amount, ()): 1}
            return {(empty, empty, 0, ((name, _UPDATES[word], amount),)): 1}
        elif word == "not":
            return {(empty, frozenset([_text(effect[1], binding)]), 0, ()): 1}
        else:
            return {(frozenset([_text(effect, binding)]), empty, 0, ()): 1}
        joint = {(empty, empty, 0, ()): 1}
        for piece in pieces:
            before, joint = joint, defaultdict(float)
            for (first, p), (second, q) in product(before.items(), piece.items()):
                facts = first[0] | second[0], first[1] | second[1]
                joint[(*facts, first[2] + second[2], first[3] + second[3])] += p * q
        return joint
