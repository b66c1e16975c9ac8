"""Rule files that play a tabletop game, check its laws and print its rulebook."""

__version__ = "1.0.0"
