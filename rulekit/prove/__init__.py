"""Proof of laws."""
