"""Exact odds. The folder cannot be called `odds`, which would hide the public function."""
