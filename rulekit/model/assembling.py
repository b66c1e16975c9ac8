"""Builds a game's components in an order in which each finds the names that it needs."""

from collections.abc import Callable, Iterable
from functools import partial

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.model import board, cards, holdings, kinds, looks
from rulekit.model.components import Setting, Tokens
from rulekit.model.expressions import ExpressionChecker
from rulekit.model.logic import Expr, Op
from rulekit.model.merging import Declaration, Merged
from rulekit.model.names import Names
from rulekit.model.types import BOX, NUMBER, PLAYER, SPACE, YESNO


def build_components(names: Names, merged: Merged) -> None:
    def build(
        step: Callable[[Names, Declaration], object], declarations: Iterable[Declaration]
    ) -> list[Declaration]:
        built = []
        for declaration in declarations:
            with names.mistakes.declaring(declaration.node.span):
                step(names, declaration)
                built.append(declaration)
            if not built or built[-1] is not declaration:
                _excuse_tables(names, declaration)
        return built

    named_kinds = build(kinds.name_kind, merged.all("kind"))
    own_kinds = [die for die in merged.all("die") if kinds.is_own_kind(names, die)]
    dice = [die for die in merged.all("die") if die not in own_kinds] + build(kinds.name_kind, own_kinds)
    tracks = build(board.name_spaces, [*merged.all("track"), *merged.all("path")])
    build(_setting, merged.all("setting"))
    build(_tokens, merged.all("tokens"))
    build(kinds.fill_kind, named_kinds)
    build(kinds.build_die, dice)
    build(board.build_track, tracks)
    board.finish_spaces(names.parts)
    build(cards.build_cards, merged.all("cards"))
    cards.finish_cards(names.parts)
    build(holdings.build_holding, [*merged.all("pawns"), *merged.all("pile", "state")])
    build(looks.build_drawings, merged.all("drawings"))
    looks.looks_from_tables(names.parts)
    for declaration in merged.all("looks"):
        build(partial(looks.build_looks, inherited=declaration.layer is not merged.top), [declaration])


def _excuse_tables(names: Names, declaration: Declaration) -> None:
    """The columns and names of a table that failed may be in other files than its declaration."""
    for table in filter(None, [declaration.table, *(edit.table for edit in declaration.edits)]):
        names.mistakes.excuse(
            " ".join([*table.headings, *(row["name"].text for row in table.rows if "name" in row)])
        )


def _setting(names: Names, declaration: Declaration) -> None:
    name, default, sentence = declaration.node
    checker = ExpressionChecker(names)
    value = checker.constant(default)
    if value.type not in (NUMBER, YESNO, SPACE) and not value.type.is_kind:
        title = "A setting is a number, yes or no, a space, or a value of a kind."
        names.mistakes.reject(Code.WRONG_TYPE, title, default.span)
    if declaration.new_value:
        value = checker.constant(declaration.new_value, value.type)
    if value.value is None:
        names.mistakes.reject(Code.BAD_VALUE, "A setting cannot be `none`.", value.span)
    names.declare_constant(name.name, value.type, value.value, name.span)
    text = sentence.string if sentence else ""
    names.parts.settings[name.name] = Setting(name.name, value.type, value.value, text, declaration.node.span)


def _tokens(names: Names, declaration: Declaration) -> None:
    name, default = declaration.node
    count = ExpressionChecker(names).constant(declaration.new_value or default, NUMBER)
    if not 0 <= count.value <= limits.NUMBER:
        names.mistakes.reject(Code.BAD_VALUE, "The box cannot hold fewer than 0 tokens.", count.span)
    for holder in (PLAYER, BOX):
        names.declare_member(holder, name.name, Expr(Op.TOKENS, NUMBER, name.span, value=name.name))
    names.parts.tokens[name.name] = Tokens(name.name, count.value, declaration.node.span)
