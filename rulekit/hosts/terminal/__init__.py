"""The terminal: all printing, and the parts of `rulekit play`."""
