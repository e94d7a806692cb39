; A printer does not print. One of three faults is the cause, and none can be seen directly.
(define (domain printer)
  (:requirements :strips :negative-preconditions :conditional-effects :non-deterministic :contingent)
  (:predicates (unplugged) (jammed) (no-toner) (light-on) (lid-open))

  (:action look-at-light
    :observe (light-on))

  (:action open-lid
    :precondition (light-on)
    :effect (lid-open))

  (:action look-inside
    :precondition (lid-open)
    :observe (jammed))

  (:action plug-in
    :precondition (unplugged)
    :effect (and (not (unplugged)) (light-on)))

  ; The sheet may tear.
  (:action pull-paper
    :precondition (and (lid-open) (jammed))
    :effect (oneof (not (jammed)) (and)))

  (:action change-toner
    :precondition (and (lid-open) (no-toner))
    :effect (not (no-toner))))
