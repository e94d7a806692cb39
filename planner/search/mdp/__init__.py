"""Stochastic shortest paths and MaxProb, on the explored graph: the criteria that average."""
