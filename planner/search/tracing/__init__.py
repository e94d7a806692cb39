"""Records the trace of a planning search. It only reads the graph, so it changes no search."""
