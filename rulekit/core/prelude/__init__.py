"""Piles, walks, turns and lists, written once, in a small part of Python that `core/translate.py` reads."""
