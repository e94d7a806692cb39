"""The greatest expected reward, by way of the solver for expected cost and for chance."""
