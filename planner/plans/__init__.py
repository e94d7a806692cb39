"""Conditional plans, and everything that checks, runs, shows or stores one."""
