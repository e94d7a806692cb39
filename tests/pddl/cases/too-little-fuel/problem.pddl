(define (problem too-little-fuel-1)
  (:domain too-little-fuel)
  (:init (= (fuel) 3))
  (:goal (arrived)))
