"""One small module a command. The only part of rulekit that prints."""
