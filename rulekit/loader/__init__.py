"""A syntax tree becomes a checked Game."""
