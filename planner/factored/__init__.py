"""Tasks whose states are sets of facts: their data, their successors and their heuristics."""
