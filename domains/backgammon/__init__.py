"""Backgammon without the cube."""
