"""Tasks on which FF misleads, each with the technique that gets the weak planner through."""

from planner import parse_pddl, solve, verify
from planner.portfolio.strategies import Replan
from planner.replan.techniques import Techniques


def first_plan(task, most_states, **switches):
    techniques = Techniques(improvement=False, explicit_states=False, **switches)
    return solve(task, strategy=Replan(techniques), max_states=most_states)


def names(prefix, count):
    return [f"{prefix}{number:02}" for number in range(count)]


def test_the_agenda_moves_a_goal_that_was_lost_to_the_front():
    """Any lock takes a master key, but the locks that need one leave none to spare."""
    easy, hard, masters, plain = names("a", 8), names("z", 8), names("k", 8), names("p", 8)
    facts = [f"(fits {key} {lock})" for key in masters for lock in easy + hard]
    facts += [f"(fits {key} {lock})" for key in plain for lock in easy]
    facts += [f"(has {key})" for key in masters + plain]
    task = parse_pddl(
        """(define (domain locks) (:predicates (has ?k) (fits ?k ?l) (open ?l))
          (:action unlock :parameters (?k ?l) :precondition (and (has ?k) (fits ?k ?l))
            :effect (oneof (and) (and (open ?l) (not (has ?k))))))""",
        f"""(define (problem p) (:domain locks) (:objects {" ".join(easy + hard + masters + plain)})
          (:init {" ".join(facts)})
          (:goal (and {" ".join(f"(open {lock})" for lock in easy + hard)})))""",
    )
    others = {"landmarks": False, "novelty": False, "symmetry": False}
    assert first_plan(task, 3000, agenda=False, **others).status == "limit"
    assert verify(task, first_plan(task, 3000, **others).plan).method == "certificate"


def test_derived_goals_are_counted_where_ff_sees_no_way_to_them():
    """A recursive fact is false for free in the relaxation, so FF is 0 in every state."""
    pipes = names("p", 20)
    task = parse_pddl(
        """(define (domain pipes) (:predicates (open ?p) (wet ?p) (damp ?p))
          (:derived (wet ?p) (or (open ?p) (damp ?p)))
          (:derived (damp ?p) (and (open ?p) (wet ?p)))
          (:action shut :parameters (?p) :precondition (open ?p)
            :effect (oneof (and) (not (open ?p)))))""",
        f"""(define (problem p) (:domain pipes) (:objects {" ".join(pipes)})
          (:init {" ".join(f"(open {pipe})" for pipe in pipes)})
          (:goal (and {" ".join(f"(not (wet {pipe}))" for pipe in pipes)})))""",
    )
    assert first_plan(task, 1500, agenda=False, novelty=False, landmarks=False).status == "limit"
    plan = first_plan(task, 1500, agenda=False, novelty=False).plan
    assert verify(task, plan).method == "certificate"
