; A hospital robot delivers medicine. A door may turn out to be locked, a grasp may knock
; the item to the floor, and on a ramp the wheels may slip and whatever is carried may fall.
(define (domain ward-robot)
  (:requirements :adl :non-deterministic :derived-predicates :action-costs)
  (:types room item)
  (:predicates
    (at ?r - room)
    (corridor ?a ?b - room) (ramp ?a ?b - room) (door ?a ?b - room)
    (tried ?a ?b - room) (open ?a ?b - room)
    (badge-desk ?r - room) (has-badge)
    (on-shelf ?i - item ?r - room) (on-floor ?i - item ?r - room)
    (holding ?i - item) (hand-empty)
    (passable ?a ?b - room))
  (:functions (total-cost) (seconds ?a ?b - room))

  (:derived (passable ?a ?b - room)
    (or (corridor ?a ?b) (open ?a ?b) (open ?b ?a)))

  (:action drive
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (passable ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (seconds ?from ?to))))

  (:action take-ramp
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (ramp ?from ?to))
    :effect (and
      (increase (total-cost) (seconds ?from ?to))
      (oneof
        (and (not (at ?from)) (at ?to))
        (forall (?i - item)
          (when (holding ?i) (and (not (holding ?i)) (hand-empty) (on-floor ?i ?from)))))))

  (:action try-door
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (door ?from ?to) (not (tried ?from ?to)))
    :effect (and (tried ?from ?to) (oneof (open ?from ?to) (and)) (increase (total-cost) 3)))

  (:action fetch-badge
    :parameters (?r - room)
    :precondition (and (at ?r) (badge-desk ?r))
    :effect (and (has-badge) (increase (total-cost) 40)))

  (:action unlock
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (door ?from ?to) (has-badge))
    :effect (and (open ?from ?to) (increase (total-cost) 4)))

  (:action grasp
    :parameters (?i - item ?r - room)
    :precondition (and (at ?r) (on-shelf ?i ?r) (hand-empty))
    :effect (and
      (not (on-shelf ?i ?r))
      (oneof (and (holding ?i) (not (hand-empty))) (on-floor ?i ?r))
      (increase (total-cost) 5)))

  (:action scoop-up ; slow, but it never fails
    :parameters (?i - item ?r - room)
    :precondition (and (at ?r) (on-floor ?i ?r) (hand-empty))
    :effect (and (not (on-floor ?i ?r)) (holding ?i) (not (hand-empty)) (increase (total-cost) 20)))

  (:action put-down
    :parameters (?i - item ?r - room)
    :precondition (and (at ?r) (holding ?i))
    :effect (and (not (holding ?i)) (hand-empty) (on-shelf ?i ?r) (increase (total-cost) 5))))
