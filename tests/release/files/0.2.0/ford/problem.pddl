(define (problem ford-1) (:domain ford) (:init (bank)) (:goal (across))
  (:metric minimize (total-cost)))
