"""The time of one executor step on a large rule list, from a set of fact strings to an action.

The peer is the plain way to run the same file: try each rule in turn, with set operations.
"""

import argparse
import json
import tempfile
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from planner import Executor, load_plan, parse_pddl

DOMAIN = """
(define (domain switches) (:predicates (at ?place) (on ?switch) (done))
  (:action go :parameters (?p) :effect (oneof (at ?p) (not (at ?p)) (done)))
  (:action flip :parameters (?s) :effect (oneof (on ?s) (not (on ?s))))
  (:action finish :parameters (?s) :effect (done)))"""
PLACES, SWITCHES = 200, 60


def make_task():
    objects = " ".join(f"o{number}" for number in range(max(PLACES, SWITCHES)))
    problem = f"(define (problem p) (:domain switches) (:objects {objects}) (:init) (:goal (done)))"
    return parse_pddl(DOMAIN, problem)


def make_case(rng, located):
    """A rule, and a state that it matches. Without a place, rules share as little as can be."""
    place = f"(at o{rng.randrange(PLACES)})"
    true = {f"(on o{number})" for number in range(SWITCHES) if rng.random() < 0.5}
    tested = [f"(on o{number})" for number in rng.sample(range(SWITCHES), 8 if located else 16)]
    literals = [atom if atom in true else f"(not {atom})" for atom in tested]
    rule = {"if": [place] * located + literals, "then": f"(finish o{rng.randrange(SWITCHES)})"}
    return rule, true | {place}


def scanner(rules):
    table = [
        (
            {literal for literal in rule["if"] if not literal.startswith("(not ")},
            {literal[5:-1] for literal in rule["if"] if literal.startswith("(not ")},
            rule["then"],
        )
        for rule in rules
    ]

    def step(facts):
        for true, false, action in table:
            if true <= facts and false.isdisjoint(facts):
                return action
        raise LookupError(facts)

    return step


def microseconds(step, states):
    started = perf_counter()
    actions = [step(state) for state in states]
    return (perf_counter() - started) / len(states) * 1e6, list(map(str, actions))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=10_000)
    parser.add_argument("--steps", type=int, default=2000)
    arguments = parser.parse_args()
    rng, task = Random(0), make_task()
    print(f"{arguments.rules:,} rules, about {SWITCHES // 2} true facts; microseconds a step")
    print(f"{'rules':14}{'loaded':14}{'ours':>8}{'scan':>9}{'ratio':>8}")
    for name, located in [("by place", True), ("unstructured", False)]:
        rules, states = zip(*[make_case(rng, located) for _ in range(arguments.rules)], strict=True)
        states = rng.choices(states, k=arguments.steps)
        rules = [*rules, {"if": [], "then": "(finish o0)"}]  # for the initial state
        theirs, expected = microseconds(scanner(rules), states)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "plan.json")
            # An executor acts only where the plan is proved, so each rule leads to the goal.
            proved = {"rules": rules, "certificate": [[-1]] * len(rules)}
            path.write_text(json.dumps({"guarantee": "strong-cyclic", **proved}))
            load_plan(path, task).save(path)
            executors = {"with task": Executor(path, task), "alone": Executor(path)}
        for loaded, executor in executors.items():
            runs = [microseconds(executor.step, states) for _ in range(5)]
            if runs[0][1] != expected:
                raise SystemExit("the executor and the scan disagree")
            ours = median(time for time, _ in runs)
            print(f"{name:14}{loaded:14}{ours:8.1f}{theirs:9.1f}{ours / theirs:8.3f}")


if __name__ == "__main__":
    main()
