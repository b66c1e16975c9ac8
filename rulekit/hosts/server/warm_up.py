"""Imported by the process that workers are forked from, so that each begins with the shipped games read."""

import gc

from rulekit.base.stack import collect_seldom
from rulekit.conform.suite import run_suite
from rulekit.prove import proof
from rulekit.workbench import api, shelf

__all__ = ["api", "proof"]

collect_seldom()
# The first check of a process also loads Hypothesis and reads the prelude.
run_suite(min(shelf.shipped().values(), key=lambda game: len(game.rules)), games=4)
# What the collector never visits stays shared between the workers.
gc.freeze()
