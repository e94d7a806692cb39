(define (problem silent-printer)
  (:domain printer)
  (:init
    (oneof (unplugged) (jammed) (no-toner))
    (oneof (unplugged) (light-on)))
  (:goal (and (not (unplugged)) (not (jammed)) (not (no-toner)))))
