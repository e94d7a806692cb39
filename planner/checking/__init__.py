"""Judging a plan. Nothing here shares code with search."""
