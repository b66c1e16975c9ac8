"""Proof of laws, and exact odds."""
