"""Beliefs, and planning over them."""
