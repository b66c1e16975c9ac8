"""One browser page to edit, check, read and play a game."""
