"""Checks the log of another program against a rule file, and writes such logs."""
