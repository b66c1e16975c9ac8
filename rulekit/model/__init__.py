"""A checked game, as data: its components, and a class for each expression and statement."""
