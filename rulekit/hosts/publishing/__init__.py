"""Makes the static site of `rulekit publish`."""
