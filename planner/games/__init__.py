"""Choosing a move in a game, and turning a game into a planning problem."""
