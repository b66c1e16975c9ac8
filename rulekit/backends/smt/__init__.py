"""Runs core programs on unknown positions, and asks z3 what can come of them."""
