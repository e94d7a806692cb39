"""Short ways to write a PDDL task in a test."""

from planner import parse_pddl


def texts(domain="", problem="", init="", goal="(and)"):
    """A domain with these sections, and a problem with these besides its :init and :goal."""
    return (
        f"(define (domain d) {domain})",
        f"(define (problem p) (:domain d) {problem} (:init {init}) (:goal {goal}))",
    )


def task(domain="", problem="", init="", goal="(and)", **options):
    return parse_pddl(*texts(domain, problem, init, goal), **({"strict": True} | options))


def objects(count):
    return f"(:objects {' '.join(f'o{i}' for i in range(count))})"
