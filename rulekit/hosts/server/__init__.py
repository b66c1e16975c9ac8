"""Serves the workbench, and previews of a site, to a browser on this machine."""
