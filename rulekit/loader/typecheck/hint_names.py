"""Fits the lines that the parser offers to the game, whose names the parser does not know."""

import re
from collections.abc import Iterable

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix, without_repeats
from rulekit.model.components import Components
from rulekit.model.types import GAME, NUMBER, PLAYER
from rulekit.syntax.fix_guesses import offering

_TRANSFER = re.compile(r"\b(give|take) (\S+) (\w+) (?:to|from) (\S+)$", re.IGNORECASE)
_CARD_IS = re.compile(r"\b(\w*card)( is (?:not )?(\w+))", re.IGNORECASE)
_CHANGED = re.compile(r"\bset (\w+) =|\b(?:add|subtract) .* (?:to|from) (\w+)$")
# The names that an offered line uses for what the user did not name.
_PLACEHOLDER = re.compile(r"\b(?:deck|discards|d6)\b|(?<=\.)(?:hand|pawn)\b")
_DECLARATIONS = {
    "deck": "a pile to draw from, such as `pile deck face down`",
    "discards": "a pile for them, such as `pile discards face up`",
    "hand": "a pile under `each player has:`, such as `pile hand seen by owner`",
    "d6": "a die, such as `die d6: 1 to 6`",
    "pawn": "a track, and `pawn on TRACK` under `each player has:`",
}


def tailored(found: Iterable[Diagnostic], parts: Components) -> list[Diagnostic]:
    """The mistakes of a load, as they are reported."""
    return without_repeats(_tailor(each, parts) if each.code is Code.SYNTAX else each for each in found)


def _tailor(found: Diagnostic, parts: Components) -> Diagnostic:
    if not found.fixes or found.hint != offering(found.fixes[0].text):
        return found
    fix, own = found.fixes[0], _own_names(parts)
    line = _TRANSFER.sub(lambda match: _transfer(match, parts), fix.text)
    line = _CARD_IS.sub(lambda match: _card_is(match, parts), line)
    if fix.span.column > 1:
        line = _with_holders(line, fix.span.file.text, parts)
    written = re.findall(r"\w+", fix.span.text.lower().replace(" discards ", " "))
    needed = {name: own.get(name, name) for name in _PLACEHOLDER.findall(line) if name not in written}
    line = _PLACEHOLDER.sub(lambda match: needed.get(match[0], match[0]), line)
    if lacking := [_DECLARATIONS[name] for name in needed if name not in own]:
        hint = f"The game first needs {', and '.join(lacking)}. Then write:\n  {line}"
        return evolve(found, hint=hint, fixes=())
    return evolve(found, hint=offering(line), fixes=(Fix(fix.span, line),))


def _transfer(match: re.Match[str], parts: Components) -> str:
    verb, amount, noun, holder = match.groups()
    return instead_of_tokens(parts, verb.lower(), amount, noun.lower(), holder) or match[0]


def _with_holders(line: str, source: str, parts: Components) -> str:
    """`score = 3` sets a player's state, if there is such, or else makes a new name."""
    changed = _CHANGED.search(line)
    name = (changed[1] or changed[2]).lower() if changed else ""
    if not changed or name in parts.settings or re.search(rf"(?i)\blet {name}\b", source):
        return line
    holders = {state.holder for state in parts.variables if state.name == name}
    if holders == {PLAYER}:
        return re.sub(rf"(?i)(?<![.\w]){name}\b", f"player.{name}", line)
    return line if holders or not changed[1] else f"{line[: changed.start()]}let{line[changed.start() + 3 :]}"


def _card_is(match: re.Match[str], parts: Components) -> str:
    """`card is a king` asks about a column."""
    for column in parts.card_columns.values():
        if column.type.is_kind and match[3].lower() in map(str.lower, parts.kinds[column.type.name].values):
            return f"{match[1]}.{column.name}{match[2]}"
    return match[0]


def instead_of_tokens(parts: Components, verb: str, amount: str, noun: str, holder: str) -> str:
    """People give points and cards as they do tokens. The line for that, if the game has them."""
    own = _own_names(parts)
    if (verb, noun.removesuffix("s")) == ("give", "card") and "cards" not in parts.tokens:
        return (
            f"draw {amount} from {own['deck']} onto {holder}.{own['hand']}"
            if {"deck", "hand"} <= own.keys()
            else ""
        )
    numbers = [state.name for state in parts.variables if (state.holder, state.type) == (PLAYER, NUMBER)]
    meant = (noun, noun + "s", *["score"] * noun.startswith("point"))
    name = next((name for name in meant if name in (*parts.tokens, *numbers)), None)
    if name not in numbers:
        return ""
    return f"add {amount} to {holder}.{name}" if verb == "give" else f"subtract {amount} from {holder}.{name}"


def _own_names(parts: Components) -> dict[str, str]:
    """The game's likeliest name for each placeholder."""
    shared = [pile for pile in parts.piles if pile.holder == GAME and not pile.is_box]
    held = [pile for pile in parts.piles if pile.holder == PLAYER]
    decks = sorted(shared, key=lambda pile: not pile.starts_with)
    candidates = {
        "deck": [pile.name for pile in decks],
        "discards": [pile.name for pile in sorted(decks[1:], key=lambda pile: pile.sight == "down")],
        "hand": [pile.name for pile in sorted(held, key=lambda pile: pile.sight != "owner")],
        "d6": list(parts.dice),
        "pawn": [pawn.name for pawn in parts.pawns if pawn.owner is not None],
    }
    return {usual: usual if usual in known else known[0] for usual, known in candidates.items() if known}
