"""Says why a try in a race was right or wrong."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulekit.engine.card_visibility import SIDES
from rulekit.loader.race_calls import RaceCall, Reason
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, argument_of
from rulekit.model.types import CARD
from rulekit.view.english.conditions import ConditionTeller
from rulekit.view.english.simplify import simplified
from rulekit.view.wording import Wording, listed


def why_called(
    words: Wording, call: RaceCall, racer: str, reasons: Sequence[tuple[Reason, Sequence[Any]]]
) -> str:
    """Each reason comes with the values of its parts. That of a card is the sides that everybody sees."""
    told = []
    for reason, found in reasons:
        values = dict(zip(reason.parts, found, strict=True))
        if not any(_is_hidden(words, part, values) for part in values):
            texts = {
                (part.span, part.type): words.value(part.type, value)
                for part, value in values.items()
                if part.type.innermost != CARD
            }
            teller = ConditionTeller(words, {call.racer: racer}, texts)
            plain = _what_it_shows(teller, reason.test, values, is_right=call.is_right)
            told.append(plain or str(teller.claim(simplified(words.game, reason.test), reason.holds)))
    return (", and " if call.is_right else "; ").join(dict.fromkeys(told))


def _is_hidden(words: Wording, part: Expr, values: Mapping[Expr, Any]) -> bool:
    if not isinstance(part, logic.ColumnOf) or part.row.type != CARD:
        return False
    column = words.parts.card_columns.get(part.column)
    return not (values.get(part.row) or 0) & SIDES[column.side if column else "front"]


def _what_it_shows(teller: ConditionTeller, test: Expr, values: Mapping[Expr, Any], *, is_right: bool) -> str:
    """For the usual test of a race: whether a thing, or one of several, is among those on a card."""
    match argument_of(Builtin.ANY, test) or test:
        case logic.InList(item=sought, items=shown):
            pass
        case logic.Comprehension(
            element=logic.InList(item=item, items=shown), clauses=[logic.Clause(name, sought, None)]
        ) if logic.is_local(item, name.number):
            pass
        case _:
            return ""
    if not (isinstance(shown, logic.ColumnOf) and shown.row.type == CARD):
        return ""
    if values.get(shown) is None or values.get(sought) in (None, [], ()):
        return ""
    words, of = teller.words, sought.type.innermost

    def called(card: Expr) -> str:
        return teller.described(simplified(words.game, card)).replace('"', "")

    wanted = values[sought] if sought.type.item else [values[sought]]
    found = [item for item in wanted if item in values[shown]]
    things = listed([words.value(of, item) for item in found or wanted], "and" if found else "or")
    shows = f"{called(shown.row)} shows {'no ' * (not found)}{things}"
    if is_right or not (isinstance(sought, logic.ColumnOf) and sought.row.type == CARD):
        return shows
    cell = words.cell(words.parts.card_columns[sought.column], values[sought])
    return f'{called(sought.row)} says "{cell}", but {shows}'
