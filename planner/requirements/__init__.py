"""Rules on a whole run, and what they mean: requirements, and limits on faults and on cost."""
