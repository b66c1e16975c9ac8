"""Fixtures for the tests of the page."""

from conformance.serving import bench, browser, mine, page

__all__ = ["bench", "browser", "mine", "page"]
