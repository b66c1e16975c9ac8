"""A Game and a source of choices give a played game and its steps."""
