"""Small random tasks with hidden facts, as PDDL, and oracles that list their states."""

import itertools
import math
import random

DERIVED = "d"


def text_of(literal):
    atom, true = literal
    return f"({atom})" if true else f"(not ({atom}))"


def all_of(literals):
    return f"(and {' '.join(map(text_of, literals))})"


def holds(state, literals):
    return all((atom in state) == true for atom, true in literals)


class Hidden:
    """An action is a precondition, outcomes of (condition, changes) pairs, and observed atoms."""

    def __init__(self, seed, chancy=True):
        rng = random.Random(seed)
        self.atoms = [f"p{n}" for n in range(rng.randint(3, 5))]
        readable = self.atoms + [DERIVED] * (rng.random() < 0.3)

        def some(atoms, *counts):
            return [(atom, rng.random() < 0.6) for atom in rng.sample(atoms, rng.choice(counts))]

        def outcome():
            count = rng.choice([0, 1, 1, 2])
            return [(some(readable, 0, 0, 1, 2), some(self.atoms, 1, 1, 2)) for _ in range(count)]

        self.definition = [some(self.atoms, 1, 2) for _ in range(2)]
        self.actions, blind = {}, rng.random() < 0.15
        for number in range(rng.randint(3, 8)):
            outcomes = [outcome() for _ in range(rng.choice([1, 1, 2]) if chancy else 1)]
            observed = [] if blind else rng.sample(readable, rng.choice([0, 0, 1, 1, 2]))
            outcomes = [[]] if observed and rng.random() < 0.6 else outcomes
            self.actions[f"(a{number})"] = some(readable, 0, 0, 1, 2), outcomes, observed
        kinds = [rng.choice(["oneof", "or", "unknown"]) for _ in range(rng.randint(1, 2))]
        self.clauses = [(k, some(self.atoms, *([1] if k == "unknown" else [2, 3]))) for k in kinds]
        self.true = [atom for atom in self.atoms if rng.random() < 0.15]
        self.goal = some(readable, 1, 2, 2)

    def pddl(self):
        def effect(outcome):
            return f"(and {' '.join(f'(when {all_of(c)} {all_of(e)})' for c, e in outcome)})"

        actions = [
            f"(:action {name[1:-1]} :precondition {all_of(needs)}"
            f" :effect (oneof {' '.join(map(effect, outcomes))})"
            f" :observe {all_of([(atom, True) for atom in observed])})"
            for name, (needs, outcomes, observed) in self.actions.items()
        ]
        clauses = [f"({kind} {' '.join(map(text_of, some))})" for kind, some in self.clauses]
        return (
            f"(define (domain r) (:predicates {' '.join(f'({a})' for a in self.atoms)} (d))"
            f" (:derived (d) (or {' '.join(map(all_of, self.definition))})) {' '.join(actions)})"
            f"(define (problem r) (:domain r) (:init {all_of([(a, True) for a in self.true])}"
            f" {' '.join(clauses)}) (:goal {all_of(self.goal)}))"
        )

    def complete(self, atoms):
        atoms = frozenset(atoms) - {DERIVED}
        return atoms | {DERIVED} if any(holds(atoms, way) for way in self.definition) else atoms

    def starts(self):
        named = sorted({atom for _, some in self.clauses for atom, _ in some})
        found = set()
        for values in itertools.product([False, True], repeat=len(named)):
            state = {*self.true, *itertools.compress(named, values)}
            counts = [(kind, sum(holds(state, [x]) for x in some)) for kind, some in self.clauses]
            if all(kind == "unknown" or n == 1 or (kind == "or" and n) for kind, n in counts):
                found.add(self.complete(state))
        return frozenset(found)

    def is_goal(self, state):
        return holds(state, self.goal)

    def after(self, state, action):
        """Each next state with its percept; None if the action does not apply."""
        needs, outcomes, observed = self.actions[action]
        if not holds(state, needs):
            return None
        found = []
        for outcome in outcomes:
            changes = [x for condition, some in outcome if holds(state, condition) for x in some]
            kept = state - {atom for atom, true in changes if not true}
            following = self.complete(kept | {atom for atom, true in changes if true})
            found.append((following, following.intersection(observed)))
        return found


def belief_graph(task):
    """`task` has `starts`, `actions`, `after` and `is_goal`, as `Hidden` does."""
    graph, todo = {}, [task.starts()]
    for belief in todo:
        if belief not in graph:
            graph[belief] = {}
            for action in task.actions:
                steps = [task.after(state, action) for state in belief]
                if None not in steps:
                    pairs = [pair for step in steps for pair in step]
                    parts = {seen: frozenset(s for s, p in pairs if p == seen) for _, seen in pairs}
                    graph[belief][action] = parts
                    todo += parts.values()
    return graph


def least_depth(task):
    graph = belief_graph(task)
    won, depth = {belief for belief in graph if all(map(task.is_goal, belief))}, 0
    while task.starts() not in won:
        more = {b for b in graph if any(won.issuperset(p.values()) for p in graph[b].values())}
        if more <= won:
            return math.inf
        won, depth = won | more, depth + 1
    return depth


def has_cyclic_plan(task):
    """The greatest set of beliefs in which every true state can arrive without leaving the set."""
    graph = belief_graph(task)
    kept = set(graph)
    while True:
        arriving = {(b, state) for b in kept if all(map(task.is_goal, b)) for state in b}
        while more := {
            (belief, state)
            for belief in kept
            for action, parts in graph[belief].items()
            if kept.issuperset(parts.values())
            for state in belief
            if (belief, state) not in arriving
            and any((parts[seen], to) in arriving for to, seen in task.after(state, action))
        }:
            arriving |= more
        winning = {belief for belief in kept if all((belief, s) in arriving for s in belief)}
        if winning == kept:
            return task.starts() in kept
        kept = winning


def verdict(task, nodes):
    """Of a plan file's nodes: "strong", "strong-cyclic", or None if it is no plan."""
    edges, todo = {}, [(0 if nodes else -1, state) for state in task.starts()]
    for pair in todo:
        if pair in edges:
            continue
        number, state = pair
        steps = [] if number < 0 else task.after(state, nodes[number]["then"])
        if steps is None or (number < 0 and not task.is_goal(state)):
            return None
        edges[pair] = []
        for following, seen in steps:
            true = {
                text_of((atom, atom in seen)) for atom in task.actions[nodes[number]["then"]][2]
            }
            targets = [way["to"] for way in nodes[number]["next"] if true.issuperset(way["seen"])]
            if not targets:
                return None
            edges[pair].append((targets[0], following))
        todo += edges[pair]
    for name, enough in ("strong", all), ("strong-cyclic", any):
        done = {pair for pair in edges if pair[0] < 0}
        while more := {p for p in edges.keys() - done if enough(to in done for to in edges[p])}:
            done |= more
        if len(done) == len(edges):
            return name
    return None
