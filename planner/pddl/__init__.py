"""From PDDL text to a ground task: `reading`, then `grounding`."""
