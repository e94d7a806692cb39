"""Small problems and tasks whose plans the tests of plans and commands know by heart."""

from fractions import Fraction

from planner import Plan, Problem, parse_pddl
from planner.factored.expressions import Range
from planner.factored.ground import Axiom, Effect, GroundAction, GroundTask, Outcome
from planner.factored.task import Task
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL

AWKWARD = [
    "a:b",
    'say "hi"',
    "back\\slash\\",
    "\\N\\l",
    "<b>x</b>",
    "</script><script>document.title='ran'</script>",
    "two\nlines",
    "日本語 é",
    "&amp; & @@DATA@@",
    "'''\"\"\"",
    "node",
    "[red]{0}%s",
]


class Table(Problem):
    """{state: {action: outcomes}}. The first state is the initial one; one not listed is a goal."""

    def __init__(self, table):
        self.table, self.initial = table, next(iter(table))

    def actions(self, state):
        return list(self.table.get(state, ()))

    def results(self, state, action):
        return self.table[state][action]

    def is_goal(self, state):
        return state not in self.table


def first_choices(problem, guarantee="strong"):
    return Plan.from_policy(problem, guarantee, lambda state: problem.actions(state)[0])


def awkward_problem():
    """Each name is a state and an action, and is tested for."""
    nexts = [*AWKWARD[1:], "end"]
    return Table({a: {a: [b, "early"]} for a, b in zip(AWKWARD, nexts, strict=True)})


def comb(length):
    """Each step branches, and the first branch holds all the rest."""
    return Table({number: {f"go{number}": [number + 1, -1]} for number in range(length)})


def coins(length):
    """A walk on which each step tosses a coin of its own: 2**length runs, and a rule a step."""
    facts = [f"(at p{n})" for n in range(length + 1)] + [f"(heads c{n})" for n in range(length)]
    actions = [
        GroundAction(
            f"(toss c{n})",
            None,
            n,
            (2 * n,),
            (Outcome((n + 1,), (n,)), Outcome((n + 1, length + 1 + n), (n,), 2)),
        )
        for n in range(length)
    ]
    count, goal = len(facts), (2 * length,)
    task = Task(
        GroundTask(
            "coins", "walk", tuple(facts), count, count, frozenset(), (0,), goal, (*actions,)
        )
    )
    rules = [Rule(a.precondition, a, (n - 1, n - 1)) for n, a in enumerate(reversed(actions))]
    assert rules[0].targets == (GOAL, GOAL)
    return task, Plan.from_rules(task, "strong", rules)


def random_task(rng, basic=4):
    """With conditional effects, and two strata of derived facts of which the last is auxiliary."""

    def condition(facts, most):
        chosen = rng.sample(range(facts), rng.randint(0, most))
        return tuple(sorted(2 * fact + rng.randrange(2) for fact in chosen))

    def change():
        facts = rng.sample(range(basic), rng.randint(1, 2))
        cut = rng.randint(0, len(facts))
        return tuple(sorted(facts[:cut])), tuple(sorted(facts[cut:]))

    def outcome():
        effects = [Effect(condition(basic + 3, 2), *change(), 1) for _ in range(rng.randrange(3))]
        return Outcome(*change(), rng.randrange(3), tuple(effects))

    lower = (
        Axiom(basic, (*condition(basic, 1), 2 * basic + 2)),
        Axiom(basic + 1, (*condition(basic, 1), 2 * basic)),
        Axiom(rng.choice([basic, basic + 1]), condition(basic, 2)),
    )
    upper = tuple(Axiom(basic + 2, condition(basic + 2, 3)) for _ in range(2))
    actions = tuple(
        GroundAction(
            f"(a{n})",
            None,
            n,
            condition(basic + 3, 1),
            tuple(outcome() for _ in range(rng.randint(1, 2))),
        )
        for n in range(6)
    )
    facts = (*(f"(f{n})" for n in range(basic + 2)), "<auxiliary>")
    goal = tuple(sorted({*condition(basic + 3, 1), 0, 2}))
    strata = (lower, upper)
    return Task(
        GroundTask("d", "p", facts, basic, basic + 2, frozenset(), (), goal, actions, strata)
    )


TYRES_DOMAIN = """
(define (domain tyres)
  (:predicates (at ?p) (road ?p ?q) (flat) (spare ?p))
  (:action move :parameters (?p ?q)
    :precondition (and (at ?p) (road ?p ?q) (not (flat)))
    :effect (and (not (at ?p)) (at ?q) (oneof (and) (flat))))
  (:action change :parameters (?p)
    :precondition (and (at ?p) (spare ?p) (flat))
    :effect (and (not (flat)) (not (spare ?p)))))
"""
TYRES_PROBLEM = """
(define (problem trip) (:domain tyres) (:objects a b c d e)
  (:init (at a) (road a b) (road b c) (road c d) (road a e) (road e d) (spare b) (spare c))
  (:goal (at d)))
"""


HAULING = """
(define (domain hauling) (:constants a b t) (:predicates (at ?x))
  (:functions (fuel ?t) (length) (wear))
  (:action pump :precondition (at a)
   :effect (oneof (increase (fuel t) 0.5) (increase (fuel t) 2) (and)))
  (:action drive :precondition (and (at a) (>= (fuel t) (length)))
   :effect (and (increase (wear) 1)
     (oneof (and (not (at a)) (at b) (decrease (fuel t) (length))) (increase (fuel t) 1)))))
(define (problem trip) (:domain hauling)
  (:init (at a) (= (fuel t) 3) (= (length) 3) (= (wear) 0))
  (:goal (and (at b) (> (fuel t) 0))))"""


def hauling():
    """A task and two rules for it, which reach infinitely many states."""
    task = parse_pddl(HAULING)
    drive, pump = map(task.action_named, ["(drive)", "(pump)"])
    here = (2 * task.ground.fact_numbers["(at a)"],)
    rules = [
        Rule(here, drive, (GOAL, 0), (Range(0, Fraction(7, 2)),)),
        Rule(here, pump, (0, 0, 1), (Range(0, 3),)),
    ]
    return task, Plan.from_rules(task, "strong-cyclic", rules)
