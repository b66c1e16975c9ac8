"""Keeps a user's text from becoming a formula in a file that a spreadsheet will open."""

import re

# Where a spreadsheet may take a formula to begin: it may split cells at semicolons, whatever the quotes.
_START, _SIGN = r"(^|[;\t\r\n])", r"(?=[\s\"]*[-=+@\uff1d\uff0b\uff0d\uff20])"
_FORMULA, _GUARD = re.compile(_START + _SIGN), re.compile(f"{_START}'{_SIGN}")


def as_text(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)


def without_guards(cell: str) -> str:
    """The text that `as_text` was given."""
    return _GUARD.sub(r"\1", cell)
