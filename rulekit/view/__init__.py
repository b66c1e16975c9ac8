"""What people are shown and told of a game, as plain data."""
