"""Gives players, the values of kinds and the marks on the track their colours and symbols."""

import re
from itertools import cycle

from rulekit.hosts.terminal.console import Line
from rulekit.hosts.terminal.position import PositionText
from rulekit.loader.components.cells import value_name
from rulekit.loader.components.looks import COLOURS
from rulekit.model.components import Kind
from rulekit.model.types import kind_type
from rulekit.view.wording import Wording

FAINT = "fg:ansibrightblack"
_SEAT_COLOURS = ("ansicyan", "ansimagenta", "ansigreen", "ansiyellow", "ansired", "ansibrightblue")
_VALUE_COLOURS = ("#e04040", "#3c9a3f", "#f08a1d", "#b070e0", "#b8a000", "#10a8a8", "#4080f0", "#ec7fb0")
# A darker or a lighter colour would vanish on somebody's background.
_LEGIBLE = range(64, 224)
_CARD = re.compile(r"\[[^\[\]]*\]")


class Colouring:
    def __init__(self, table: PositionText) -> None:
        self._table = table
        self._words = Wording(table.game)
        seats = list(zip(range(len(table.seating.sitters)), cycle(_SEAT_COLOURS)))
        self._badges = {table.seating.badge(seat): f"bold reverse fg:{colour}" for seat, colour in seats}
        self._symbols: dict[str, str] = {}
        self._styles = {mark: _ink(colour) for mark, colour in table.track.colours.items()}
        marks = _either(list(self._styles))
        for kind in table.game.parts.kinds.values():
            self._add_kind(kind)
        self._styles |= {table.seating.name(seat): f"bold fg:{colour}" for seat, colour in seats}
        rules = _either([rule.name for rule in table.game.rules])
        self._telling = re.compile(
            rf"(?P<badges>@[^\s]+)|(?P<rule>\((?:{rules})\)$)"
            rf"|(?<!\w)(?P<mark>{marks})-?\d+|(?<!\w)(?P<word>{_either(list(self._styles))})(?!\w)"
        )
        self._with_symbol = re.compile(rf"(?<!\w)(?:of )?({_either(list(self._symbols))})(?!\w)")

    def _add_kind(self, kind: Kind) -> None:
        parts = self._table.game.parts
        looks = [parts.look(value_name(value), kind.name) for value in kind.values]
        colours = [
            look.colour or COLOURS.get(v.lower(), "") for look, v in zip(looks, kind.values, strict=True)
        ]
        if not any(colours) and len(colours) <= len(_VALUE_COLOURS):
            colours = list(_VALUE_COLOURS)
        for index, (look, colour) in enumerate(zip(looks, colours, strict=False)):
            label = self._words.value(kind_type(kind.name), index)
            if label.isdigit():
                continue
            self._styles[label] = _ink(colour)
            # Any other symbol names a drawing, or is shorter than the label but no clearer.
            if look.symbol and not any(map(str.isalnum, look.symbol)):
                self._symbols[label], self._styles[look.symbol] = look.symbol, _ink(colour)

    def dressed(self, text: str) -> str:
        """With symbols on the cards."""
        return _CARD.sub(
            lambda card: self._with_symbol.sub(lambda word: self._symbols[word[1]], card[0]), text
        )

    def line(self, text: str, style: str = "") -> Line:
        pieces, done = [], 0
        for found in self._telling.finditer(text):
            pieces.append((style, text[done : found.start()]))
            done = found.end()
            if found["badges"]:
                pieces += [(self._badges.get(letter, f"{style} bold"), letter) for letter in found[0]]
            else:
                own = FAINT if found["rule"] else self._styles[found["mark"] or found["word"]]
                pieces.append((style if "reverse" in style else f"{style} {own}", found[0]))
        return [*pieces, (style, text[done:])]


def _either(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True))) or "(?!)"


def _ink(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:] or "000000")
    return f"fg:{colour}" if round(0.3 * red + 0.59 * green + 0.11 * blue) in _LEGIBLE else ""
