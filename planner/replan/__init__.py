"""A replanner for FOND tasks, which builds a controller over partial states out of weak plans."""
