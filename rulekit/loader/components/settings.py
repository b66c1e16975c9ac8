"""Builds settings and tokens, with the values that variants give them."""

from collections.abc import Iterable, Iterator

from rulekit.diagnostics import Code
from rulekit.loader.scope import Names, anyone
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.model import logic
from rulekit.model.components import Setting, Tokens
from rulekit.model.types import BOX, NUMBER, PLAYER, SPACE, YESNO
from rulekit.syntax.tree import Node


def in_working_order(names: Names, settings: Iterable[Declaration]) -> Iterator[Declaration]:
    """Each setting after those that it is worked out from, since a variant may use its own in `set`."""
    waiting = {setting.name: setting for setting in settings}
    while waiting:
        trail = [waiting.pop(next(iter(waiting)))]
        while trail:
            setting = trail[-1]
            values = [setting.node[1], *setting.new_values]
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


def _final_value(names: Names, declaration: Declaration, value: logic.Literal) -> logic.Literal:
    """Within each `set`, the name stands for the value so far."""
    for new_value in declaration.new_values:
        value = ExpressionChecker(names).constant(new_value, value.type, given={declaration.name: value})
    return value


def build_setting(names: Names, declaration: Declaration) -> None:
    (name, default, _), sentence = declaration.node, declaration.sentence
    value = ExpressionChecker(names).constant(default)
    if value.type not in (NUMBER, YESNO, SPACE) and not value.type.is_kind:
        title = "A setting is a number, yes or no, a space, or a value of a kind."
        names.mistakes.reject(Code.WRONG_TYPE, title, default.span)
    value = _final_value(names, declaration, value)
    if value.value is None:
        names.mistakes.reject(Code.BAD_VALUE, "A setting cannot be `none`.", value.span)
    names.declare_constant(name.name, value.type, value.value, name.span)
    text = sentence.string if sentence else ""
    names.parts.settings[name.name] = Setting(name.name, value.type, value.value, text, declaration.node.span)


def build_tokens(names: Names, declaration: Declaration) -> None:
    name, default = declaration.node
    count = _final_value(names, declaration, ExpressionChecker(names).constant(default, NUMBER))
    if count.value < 0:
        names.mistakes.reject(Code.BAD_VALUE, "The box cannot hold fewer than 0 tokens.", count.span)
    for holder in (PLAYER, BOX):
        names.declare_member(
            holder, name.name, logic.TokensOf(NUMBER, name.span, anyone(holder, name.span), name.name)
        )
    names.parts.tokens[name.name] = Tokens(name.name, count.value, declaration.node.span)
