"""From PDDL text to a grounded task with compiled kernels."""
