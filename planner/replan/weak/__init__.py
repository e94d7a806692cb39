"""Finding weak plans, and learning from the states that have none."""
