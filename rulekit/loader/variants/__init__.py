"""Reads a variant with its bases, and merges them into one set of declarations."""
