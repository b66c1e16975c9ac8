"""A Game becomes a core program: the one small language that every back end runs."""
