; The ramp is the short way to the ward, but only the lift is sure to get there.
;
;   pharmacy -door- hall -ramp- ward
;                   |  \        /
;           reception    - lift -
(define (problem insulin-to-the-ward)
  (:domain ward-robot)
  (:objects hall pharmacy reception lift ward - room insulin - item)
  (:init
    (at hall) (hand-empty) (on-shelf insulin pharmacy) (badge-desk reception)
    (door hall pharmacy) (= (seconds hall pharmacy) 5) (= (seconds pharmacy hall) 5)
    (ramp hall ward) (= (seconds hall ward) 10)
    (ramp ward hall) (= (seconds ward hall) 10)
    (corridor hall reception) (= (seconds hall reception) 15)
    (corridor reception hall) (= (seconds reception hall) 15)
    (corridor hall lift) (= (seconds hall lift) 20)
    (corridor lift hall) (= (seconds lift hall) 20)
    (corridor lift ward) (= (seconds lift ward) 45)
    (corridor ward lift) (= (seconds ward lift) 45))
  (:goal (on-shelf insulin ward))
  (:metric minimize (total-cost)))
