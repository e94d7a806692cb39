"""`Model`: variables and actions written in Python, and the ground task that they make."""
