"""A plan as text, a picture, a page or a program."""
