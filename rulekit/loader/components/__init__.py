"""Builds what is in the box from the declarations and their tables."""
