"""Draws any game's board, cards and positions as SVG."""
