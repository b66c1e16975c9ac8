"""Text to tree: decoding, parsing and tables."""
