"""Tests a game: laws, search, shrinking, coverage, mutation and the pytest plugin."""
