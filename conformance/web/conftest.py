"""Fixtures for the tests of the page."""

from conformance.serving import bench, browser, page

__all__ = ["bench", "browser", "page"]
