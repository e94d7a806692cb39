"""The variables and actions of a `Model`, and the ground task that they make."""
