"""Keeps a user's text from becoming a formula in a file that a spreadsheet will open."""

import re

# Where a spreadsheet may take a formula to begin: it may split cells at semicolons, whatever the quotes.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@\uff1d\uff0b\uff0d\uff20])")


def as_text(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)
