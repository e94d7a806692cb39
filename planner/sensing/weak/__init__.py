"""Paths among symbolic beliefs: `search` finds one, `thinning` trims it, `regions` shares parts."""
