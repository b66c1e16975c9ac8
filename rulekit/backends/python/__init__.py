"""The reference back end: a core program as Python functions."""
