"""The parts of `rulekit play`."""
