(define (problem sensing-1)
  (:domain sensing)
  (:init (oneof (in-red) (in-green)))
  (:goal (found)))
