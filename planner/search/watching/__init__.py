"""Turns what a search does to its graph into a trace. It only reads, so it changes no search."""
