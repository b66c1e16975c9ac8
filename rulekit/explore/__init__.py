"""Every position of a game."""
