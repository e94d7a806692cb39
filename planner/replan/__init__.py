"""A replanner for factored tasks, which builds a controller out of classical plans."""
