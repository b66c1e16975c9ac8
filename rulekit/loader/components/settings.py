"""Builds settings and tokens, with the values that variants give them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from rulekit.base.diagnostics import Code
from rulekit.loader.scope import Names, anyone
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.declarations import Declaration, builds_on
from rulekit.model import logic
from rulekit.model.components import Setting, Tokens
from rulekit.model.types import BOX, NUMBER, PLAYER, SPACE, YESNO
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node


def in_working_order(names: Names, settings: Iterable[Declaration]) -> Iterator[Declaration]:
    """Each setting after those that it is worked out from, since a variant may use its own in `set`."""
    waiting = {setting.name: setting for setting in settings}
    while waiting:
        trail = [waiting.pop(next(iter(waiting)))]
        while trail:
            setting = trail[-1]
            values = [setting.node[1], *(value for value, _ in setting.new_values)]
            values += (value for value, whose in setting.replaced_values() if whose)
            mentions = [name for value in values for name in _names_in(value) if name.name != setting.name]
            names.mistakes.spend(len(mentions) + len(trail), setting.node.span)
            if needed := next((name.name for name in mentions if name.name in waiting), None):
                trail.append(waiting.pop(needed))
                continue
            under_way = {earlier.name for earlier in trail} if mentions else set()
            if circular := next((name for name in mentions if name.name in under_way), None):
                title = f"`{setting.name}` and `{circular.name}` are worked out from each other."
                names.mistakes.add(Code.CIRCULAR_DEFINE, title, circular.span, "Give one a plain value.")
                names.mistakes.excuse(circular.text)
            yield trail.pop()


def _names_in(node: Node) -> Iterator[Node]:
    return (part for part in node.walk() if part.kind == "NAME")


def _final_value(
    names: Names, name: str, value: logic.Literal, lines: Iterable[Node], *, players: int = 0
) -> logic.Literal:
    """Within each `set`, the name stands for the value so far."""
    for line in lines:
        value = ExpressionChecker(names).constant(line, value.type, given={name: value}, players=players)
    return value


def _lines_for(name: str, lines: Iterable[tuple[Node, Node]], seat: int = 0) -> list[Node]:
    """The values that apply to a seat, in order. Its own still apply after a new value for everybody."""
    found: list[Node] = []
    own: list[Node] = []
    for value, whose in lines:
        if not whose:
            found += [value] if builds_on(value, name) else [value, *own]
        elif int(whose.text) == seat:
            found.append(value)
            own.append(value)
    return found


def _inherited(names: Names, declaration: Declaration, first: logic.Literal) -> list[tuple[Node, Node]]:
    """The seats' own values from before a `replace`, as far as they fit the new setting."""
    found = []
    for value, whose in declaration.replaced_values():
        if whose and int(whose.text) <= names.most_players:
            with names.mistakes.unreported(), suppress(Rejected):
                _final_value(names, declaration.name, first, [value])
                found.append((value, whose))
    return found


def _by_seat(names: Names, declaration: Declaration, first: logic.Literal) -> tuple[int, ...]:
    name, lines = declaration.name, [*_inherited(names, declaration, first), *declaration.new_values]
    named = [whose for _, whose in lines if whose]
    for whose in named:
        if not 1 <= int(whose.text) <= names.most_players:
            names.mistakes.reject(Code.BAD_VALUE, f"The seats are 1 to {names.most_players}.", whose.span)
    seats = range(1, names.most_players + 1) if named else ()
    names.mistakes.spend(len(named) * len(lines), declaration.node.span)
    return tuple(_final_value(names, name, first, _lines_for(name, lines, seat)).value for seat in seats)


def build_setting(names: Names, declaration: Declaration) -> None:
    (name, default, _), sentence = declaration.node, declaration.sentence
    value = ExpressionChecker(names).constant(default)
    if value.type not in (NUMBER, YESNO, SPACE) and not value.type.is_kind:
        title = "A setting is a number, yes or no, a space, or a value of a kind."
        names.mistakes.reject(Code.WRONG_TYPE, title, default.span)
    by_seat = _by_seat(names, declaration, value)
    value = _final_value(names, name.name, value, _lines_for(name.name, declaration.new_values))
    if value.value is None or None in by_seat:
        names.mistakes.reject(Code.BAD_VALUE, "A setting cannot be `none`.", value.span)
    by_seat = by_seat if set(by_seat) - {value.value} else ()
    if by_seat:
        names.declare(
            name.name, logic.ForSeat(value.type, name.span, anyone(PLAYER, name.span), name.name, by_seat)
        )
    else:
        names.declare_constant(name.name, value.type, value.value, name.span)
    text = sentence.string if sentence else ""
    names.parts.settings[name.name] = Setting(
        name.name, value.type, value.value, text, declaration.node.span, by_seat
    )


def build_tokens(names: Names, declaration: Declaration) -> None:
    name, default = declaration.node
    if whose := next((whose for _, whose in declaration.new_values if whose), None):
        hint = "To hand some out, `give` them in a rule that says `when setup:`."
        names.mistakes.reject(
            Code.MISPLACED, "Tokens begin in the box, which is no seat's.", whose.span, hint
        )
    counts = {}
    for players in names.players:
        first = ExpressionChecker(names).constant(default, NUMBER, players=players)
        lines = _lines_for(name.name, declaration.new_values)
        count = _final_value(names, name.name, first, lines, players=players)
        if count.value < 0:
            names.mistakes.reject(Code.BAD_VALUE, "The box cannot hold fewer than 0 tokens.", count.span)
        counts[players] = count.value
    for holder in (PLAYER, BOX):
        names.declare_member(
            holder, name.name, logic.TokensOf(NUMBER, name.span, anyone(holder, name.span), name.name)
        )
    varying = counts if len(set(counts.values())) > 1 else {}
    names.parts.tokens[name.name] = Tokens(name.name, max(counts.values()), declaration.node.span, varying)
