"""Fixtures for the tests of the server."""

from conformance.serving import bench

__all__ = ["bench"]
