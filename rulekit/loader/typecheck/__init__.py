"""Resolves the names in rules, laws, bots and examples, and checks their types."""
