"""Measures a game by playing it many times, and compares games."""
