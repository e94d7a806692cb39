"""From a `LiftedTask` to a `GroundTask`. Start at `grounder`.

`reachability` finds the instances, after `backward_relevance` if they are too many. `conditions`
grounds formulas. Effects without conditions take the quick way, by `plain` and `instances`; the
others go by `conditional`, through `trees` and `effects`. `hidden` adds the sensor model.

`fluents` decides which functions are numbers of the state, and grounds their updates. Those take
the quick way by `plain_numbers`, or else go through `clashes`. `gains` looks for a negative cost.
"""
