"""A plan as text: a structured program, the textbook's brackets, or a `sas_plan`."""
