"""Imported by the process that workers are forked from, so that each begins with the shipped games read."""

import gc

from rulekit.workbench import api, shelf

__all__ = ["api"]

shelf.shipped()
# What the collector never visits stays shared between the workers.
gc.freeze()
