"""Text to tree: decoding and parsing."""
