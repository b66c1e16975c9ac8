"""Tells any rule, law, statement or expression in plain sentences, from its logic and the labels."""
