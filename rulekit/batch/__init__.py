"""Many games: the drivers, and where they run."""
