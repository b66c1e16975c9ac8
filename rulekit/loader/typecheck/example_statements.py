"""Checks the statements with which an example fixes chance and choices: `stack` and `answers`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from rulekit.base import limits
from rulekit.base.diagnostics import Code, closest
from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import read_value, value_name
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck.coercion import fit
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.typecheck.names import knows
from rulekit.model import logic
from rulekit.model.components import Column
from rulekit.model.logic import ANY_OPTION, Expr, Stmt
from rulekit.model.types import CARD, PILE, PLAYER, SPACE, TEXT, Type, list_of
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

T = TypeVar("T")


def check(expressions: ExpressionChecker, node: Node, scope: Scope) -> Stmt:
    names = expressions.names
    if node.kind != "stack":
        return _answers(expressions, node, scope)
    target, *items = node
    if die := names.parts.dice.get(target.name):
        faces = _each_once(names, lambda item: _face(names, die.type, die.faces, item), items)
        return logic.StackDie(node.span, die.name, tuple(faces))
    if (
        target.kind == "NAME"
        and not knows(names, target.name, scope)
        and closest(target.name, names.parts.dice)
    ):
        names.mistakes.unknown(f"There is no die called `{target.text}`.", target.span, names.parts.dice)
    pile = expressions.typed(target, scope, PILE)
    cards = _each_once(names, lambda item: _matching(names, CARD, item), items)
    return logic.StackPile(node.span, pile, tuple(cards))


def _each_once(names: Names, meaning: Callable[[Node], T], items: Iterable[Node]) -> list[T]:
    """What each item means, as often as its `N times` says."""
    meanings: list[T] = []

    def add(item: Node) -> None:
        times, single = (int(item[0].text), item[1]) if item.kind == "repeated" else (1, item)
        if len(meanings) + times > limits.CARDS:
            names.mistakes.too_much("These are too many.", limits.CARDS, item.span)
        meant = meaning(single)
        options = meant.value if isinstance(meant, logic.Literal) else meant
        names.mistakes.spend(times * (len(options) if isinstance(options, tuple) else 1), item.span)
        meanings.extend([meant] * times)

    names.mistakes.each(add, items)
    return meanings


def _face(names: Names, of: Type, faces: tuple[int, ...], item: Node) -> int:
    if item.kind == "pattern" and of.is_kind:
        wanted = _matching(names, of, item)
    else:
        wanted = (read_value(names, of, item.text, item.span),)
    face = next((face for face in faces if face in wanted), None)
    if face is None:
        names.mistakes.reject(Code.BAD_VALUE, f"The die has no face `{item.text}`.", item.span)
    return face


def _matching(names: Names, of: Type, item: Node) -> tuple[int, ...]:
    """The cards that `(steps 2, again no)` could mean. A bare value is sought column by column."""
    columns = names.parts.columns_of(of)
    if of not in (CARD, SPACE) and not of.is_kind:
        title = f"Columns in brackets describe a card or a space, but {of} is needed here."
        names.mistakes.reject(Code.WRONG_TYPE, title, item.span)
    if item.kind == "pattern":
        wanted = dict(_cell(names, of, cell) for cell in item)
    else:
        word = value_name(item.text)
        holding = (c for c in columns.values() if c.type.is_kind and word in names.kind_values[c.type.name])
        column = next(holding, None) or columns.get("name") or next(iter(columns.values()), None)
        wanted = {column.name: _value(names, column, [item])} if column else {}
    index = names.index_of(of)
    plain = (
        index.grouped(name).get(v, []) for name, v in wanted.items() if not isinstance(v, frozenset | str)
    )
    rows = min(plain, key=len, default=index.rows)
    names.mistakes.spend(len(rows), item.span)
    found = tuple(row for row in rows if all(_same(index.rows[row][name], v) for name, v in wanted.items()))
    # The card may be in a table or a `cards` line that failed.
    if not found and (
        names.mistakes.has(Code.TABLE_CELL, Code.TABLE_SHAPE) or "cards" in names.mistakes.excused
    ):
        raise Rejected
    if not found:
        names.mistakes.reject(Code.BAD_VALUE, f"The game has no {of.name} like this.", item.span)
    return found


def _cell(names: Names, of: Type, cell: Node) -> tuple[str, Any]:
    name, *words = cell
    column = names.mistakes.look_up("column", name, names.parts.columns_of(of))
    return name.name, _value(names, column, words)


def _value(names: Names, column: Column, words: list[Node]) -> Any:
    if column.type == TEXT:
        return value_name(" ".join(word.text for word in words))
    values = [read_value(names, column.type.item or column.type, word.text, word.span) for word in words]
    if column.type.item:
        return frozenset(values)
    if len(values) > 1:
        hint = "Put a comma before the next column."
        names.mistakes.reject(
            Code.BAD_VALUE, f"The column `{column.name}` holds one value.", words[1].span, hint
        )
    return values[0]


def _same(cell: Any, wanted: Any) -> bool:
    if isinstance(wanted, frozenset):
        return wanted <= set(cell)
    return bool((value_name(cell) if isinstance(cell, str) else cell) == wanted)


def _faces_meant(names: Names, item: Node) -> tuple[int, ...]:
    """Any die that shows that face when the choice comes. Faces are numbered on from the cards."""
    parts = names.parts
    spelt = (spelling(parts, parts.dice[face.die].type, face.value) for face in parts.faces)
    faces = tuple(
        len(parts.cards) + number for number, word in enumerate(spelt) if word == value_name(item.text)
    )
    if faces and parts.card_columns:
        with names.mistakes.unreported(), suppress(Rejected):
            faces += _matching(names, CARD, item)
    return faces


def _answers(expressions: ExpressionChecker, node: Node, scope: Scope) -> Stmt:
    names = expressions.names
    choice = node[0] if node.kind == "nobody_answers" else node[1]
    if choice.name not in names.choices:
        names.mistakes.unknown(f"No rule offers a choice called `{choice.text}`.", choice.span, names.choices)
    if node.kind == "nobody_answers":
        return logic.GiveAnswers(node.span, None, (), choice.name)
    of = names.choices[choice.name][0]

    def options_meant(item: Node) -> Expr:
        if item.name in ("yes", "no"):
            return logic.Literal(list_of(of), item.span, ANY_OPTION if item.name == "yes" else ())
        if of == CARD and (faces := _faces_meant(names, item)):
            return logic.Literal(list_of(of), item.span, faces)
        if item.kind == "pattern":
            return logic.Literal(list_of(of), item.span, _matching(names, of, item))
        if of == CARD and item.kind == "NAME" and not knows(names, item.name, scope):
            return logic.Literal(list_of(of), item.span, _matching(names, of, item))
        option = expressions.check(item, scope)
        if of == CARD and option.type != CARD:
            return logic.Literal(list_of(of), item.span, _matching(names, of, item))
        return logic.ListOf(list_of(of), item.span, (fit(names, option, of),))

    answers = _each_once(names, options_meant, node.children[2:])
    return logic.GiveAnswers(
        node.span, expressions.typed(node[0], scope, PLAYER), tuple(answers), choice.name
    )
