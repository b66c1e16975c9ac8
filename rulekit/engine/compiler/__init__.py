"""Turns a Game into Python functions, as `ast` nodes. A user's words only ever become constants."""
