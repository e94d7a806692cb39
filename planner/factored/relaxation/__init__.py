"""The task with nothing ever deleted, and the heuristics that it gives."""
