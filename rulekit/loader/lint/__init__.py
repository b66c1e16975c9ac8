"""Warns of what is allowed but probably not meant."""
