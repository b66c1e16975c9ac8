"""Imported by the process that workers are forked from, so that each begins with the parser built."""

from rulekit.syntax.grammar import parser
from rulekit.workbench import api

__all__ = ["api"]

parser()
