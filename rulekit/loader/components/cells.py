"""Reads single cells."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.base.spans import Span
from rulekit.loader.scope import Names
from rulekit.model.components import Column
from rulekit.model.types import NUMBER, SPACE, TEXT, YESNO, Type, empty_value
from rulekit.sheets.cells import name_of
from rulekit.syntax.mistakes import Rejected

_YES = {"yes", "y", "x", "true", "ja", "wahr", "✓", "✔", "☑"}
_NO = {"no", "n", "false", "nein", "falsch", "☐"}
_NUMBER = re.compile(r"([-−–+]?) ?(?:(\d{1,20})(?:[.,](?:0|00|0{4,}))?|(\d(?:[.,]\d{1,20})?[eE]\+\d\d))")


def whole_number(text: str) -> int | None:
    """Also as a spreadsheet writes it, but not `3.000`, which is three or three thousand."""
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    size = Decimal(match[2] or match[3].replace(",", "."))
    return int(size) * (1 if match[1] in "+" else -1) if size == int(size) else None


def is_yes_or_no(text: str) -> bool:
    return text.lower() in _YES or text.lower() in _NO


def value_name(text: str) -> str:
    """How a name in a cell is written in rules: `Go To Jail` is `go_to_jail`."""
    number = whole_number(text)
    return name_of(text) if number is None else str(number)


def read_value(names: Names, of: Type, text: str, span: Span) -> Any:
    """One word of a cell, or of a card written out in an example."""
    mistakes, word, number = names.mistakes, text.lower(), whole_number(text)
    if of == TEXT:
        return text
    if (setting := names.parts.settings.get(word)) and setting.type == of and not is_yes_or_no(word):
        if setting.by_seat:
            mistakes.reject(
                Code.TABLE_CELL, f"`{text}` differs from seat to seat, and a cell has one value.", span
            )
        names.used.add(word)
        return setting.value
    if of == YESNO:
        if not is_yes_or_no(word) and number not in (0, 1):
            mistakes.reject(
                Code.TABLE_CELL, f"`{text}` is not yes or no.", span, "Write `yes`, `no` or nothing."
            )
        return word in _YES or number == 1
    if of == NUMBER:
        if number is None:
            hint = "Write only digits, with `-` before them for less than 0."
            mistakes.reject(Code.TABLE_CELL, f"`{text}` is not a plain whole number.", span, hint)
        if abs(number) > limits.NUMBER:
            mistakes.too_much("This number is too large.", limits.NUMBER, span)
        return number
    known = names.kind_values[of.name] if of.is_kind else names.space_numbers
    if value_name(text) in known:
        return known[value_name(text)]
    if word == "none":
        return None
    if of == SPACE and len(sharing := names.spaces_named.get(value_name(text), {})) > 1:
        hint = "Write the number of the one that you mean: " + ", ".join(map(str, sharing)) + "."
        mistakes.reject(Code.TABLE_CELL, f"Several spaces are called `{text}`.", span, hint)
    if number is None:
        mistakes.reject_if_explained(value_name(text), span)
    title = f"There is no {of.name} `{text}`."
    if of == SPACE and number is not None:
        if any(number in numbers for numbers in names.spaces_excused):
            raise Rejected
        tracks = names.parts.tracks.values()
        hint = " ".join(f"`{track.name}` has {track.spaces[0]} to {track.spaces[-1]}." for track in tracks)
        mistakes.reject(Code.TABLE_CELL, title, span, hint)
    mistakes.misspelt(
        Code.TABLE_CELL, title, span, (name for name in known if of.is_kind or not name.isdigit())
    )


def filled_in(cells: Mapping[str, Any], columns: Mapping[str, Column]) -> dict[str, Any]:
    return {name: cells.get(name, empty_value(column.type)) for name, column in columns.items()}
