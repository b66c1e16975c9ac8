"""A game in an address: its `format`, `sharing` one, and `opening` a stranger's."""
