"""Makes small changes to a game's rules, one at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from attrs import evolve, field, frozen

from rulekit.errors import LoadError
from rulekit.model.game import Game, Reaction, Rule
from rulekit.model.loading import load_with_overrides
from rulekit.model.logic import Do, Expr, Op, Stmt, expressions_in
from rulekit.model.types import NUMBER, SPACE, YESNO
from rulekit.spans import Span

T = TypeVar("T")

_FLIPPED = {"==": "!=", "!=": "==", "<": ">", ">": "<", ">=": "<=", "<=": ">="}
_SPELT = {"==": "is", "!=": "is not"}

# What was changed, where, and the thing as changed.
Change = tuple[str, Span, T]


@frozen
class Mutant:
    """`owner` is the declaration that was changed, as in "rule deal"."""

    owner: str
    change: str
    place: Span
    game: Game = field(repr=False)


def mutants_of(game: Game) -> list[Mutant]:
    """Laws, bots and examples are the suite, and stay as they are. What would not load is left out."""
    mutator = _Mutator(game)
    found = list(_other_settings(game))
    for place, rule in enumerate(game.rules):
        for change, span, rules in _within(game.rules, place, mutator.rule(rule)):
            found.append(Mutant(f"rule {rule.name}", change, span, evolve(game, rules=rules)))
    for name in dict.fromkeys(game.defines[place].name for place in sorted(_defines_in_play(game))):
        found += _other_defines(game, name, mutator)
    return found


def _other_defines(game: Game, name: str, mutator: "_Mutator") -> Iterator[Mutant]:
    """The model has a define once for each set of argument types, and one edit to its text changes all."""
    bodies: dict[tuple[str, Span], dict[int, Expr]] = defaultdict(dict)
    for place, define in enumerate(game.defines):
        for change, span, body in mutator.expression(define.body) if define.name == name else ():
            bodies[change, span][place] = body
    for (change, span), changed in bodies.items():
        defines = tuple(evolve(d, body=changed.get(place, d.body)) for place, d in enumerate(game.defines))
        yield Mutant(f"define {name}", change, span, evolve(game, defines=defines))


def _other_settings(game: Game) -> Iterator[Mutant]:
    parts = game.parts
    values = [("setting", s.name, s.value, s.span) for s in parts.settings.values() if s.type == NUMBER]
    values += [("tokens", tokens.name, tokens.count, tokens.span) for tokens in parts.tokens.values()]
    for kind, name, value, span in values:
        others = [override for override in game.overrides if override.partition("=")[0].strip() != name]
        for shifted in (value + 1, value - 1):
            with suppress(LoadError):
                changed = load_with_overrides(game.reference, [*others, f"{name}={shifted}"])
                yield Mutant(f"{kind} {name}", f"{value} becomes {shifted}", span, changed)


def _defines_in_play(game: Game) -> set[int]:
    parts = game.with_defines(part for rule in game.rules for part in rule.expressions())
    return {part.value for part in parts if part.op is Op.CALL}


def _with(whole: T, name: str, part: object) -> T:
    return evolve(whole, **{name: part})  # type: ignore[misc]


def _rebuilt(changes: Iterator[Change[object]], rebuild: Callable[[object], T]) -> Iterator[Change[T]]:
    return ((change, span, rebuild(part)) for change, span, part in changes)


def _within(
    items: Sequence[T], place: int, changes: Iterator[Change[T | None]]
) -> Iterator[Change[tuple[T, ...]]]:
    """An item that is changed to None is dropped."""
    for change, span, item in changes:
        yield change, span, (*items[:place], *([] if item is None else [item]), *items[place + 1 :])


def _each(items: Sequence[T], mutate: Callable[[T], Iterator[Change[T]]]) -> Iterator[Change[tuple[T, ...]]]:
    for place, item in enumerate(items):
        yield from _within(items, place, mutate(item))


def _quoted(span: Span) -> str:
    return f"`{span.headline}`"


def _is_written_comparison(expr: Expr) -> bool:
    """A trigger such as `lands on GOAL` is a comparison too, but has no sign to flip."""
    return expr.op is Op.COMPARE and expr.args[1].span != expr.span


class _Mutator:
    def __init__(self, game: Game) -> None:
        self.spaces = game.parts.spaces

    def rule(self, rule: Rule) -> Iterator[Change[Rule | None]]:
        if rule.reactions:
            yield "the rule is dropped", rule.span, None
        is_one_line = len(rule.reactions) == 1 and len(rule.reactions[0].body) == 1
        mutate = partial(self._reaction, is_one_line=is_one_line)
        yield from _rebuilt(_each(rule.reactions, mutate), partial(_with, rule, "reactions"))

    def _reaction(self, reaction: Reaction, *, is_one_line: bool) -> Iterator[Change[Reaction]]:
        if reaction.guard:
            yield from _rebuilt(self._condition(reaction.guard), partial(_with, reaction, "guard"))
        # Dropping a rule's only statement is dropping the rule, unless it stands in for other rules.
        changes = self._block(reaction.body, may_drop=not is_one_line or reaction.timing == "instead")
        yield from _rebuilt(changes, partial(_with, reaction, "body"))

    def _block(self, block: Sequence[Stmt], *, may_drop: bool = True) -> Iterator[Change[tuple[Stmt, ...]]]:
        for place, statement in enumerate(block):
            later = {part.value for part in expressions_in(block[place + 1 :]) if part.op is Op.LOCAL}
            if may_drop and statement.do is not Do.NOTHING and statement.local not in later:
                nothing = Stmt(Do.NOTHING, statement.span)
                dropped = (f"{_quoted(statement.span)} is dropped", statement.span, nothing)
                yield from _within(block, place, iter([dropped]))
            yield from _within(block, place, self._statement(statement))

    def _statement(self, statement: Stmt) -> Iterator[Change[Stmt]]:
        mutate = self._condition if statement.do in (Do.IF, Do.WHILE) else self.expression
        yield from _rebuilt(_each(statement.args, mutate), partial(_with, statement, "args"))
        body = self._block(statement.body, may_drop=statement.do is not Do.RACE)
        yield from _rebuilt(body, partial(_with, statement, "body"))
        yield from _rebuilt(self._block(statement.orelse), partial(_with, statement, "orelse"))

    def _condition(self, condition: Expr) -> Iterator[Change[Expr]]:
        # To negate a lone `is` is to flip it.
        if not (_is_written_comparison(condition) and condition.value in _SPELT):
            negated = Expr(Op.NOT, YESNO, condition.span, (condition,))
            yield f"{_quoted(condition.span)} is negated", condition.span, negated
        yield from self.expression(condition)

    def expression(self, expr: Expr) -> Iterator[Change[Expr]]:
        if expr.op is Op.CONST and expr.type in (NUMBER, SPACE) and expr.span.text.lstrip("-− ").isdigit():
            for shifted in (expr.value + 1, expr.value - 1):
                if expr.type == NUMBER or shifted in self.spaces:
                    yield f"{expr.value} becomes {shifted}", expr.span, evolve(expr, value=shifted)
        if _is_written_comparison(expr):
            opposite = _FLIPPED[expr.value]
            flipped = f"{expr.args[0].span.text} {_SPELT.get(opposite, opposite)} {expr.args[1].span.text}"
            yield f"{_quoted(expr.span)} becomes `{flipped}`", expr.span, evolve(expr, value=opposite)
        for place, argument in enumerate(expr.args):
            is_guard = (expr.op, place) in ((Op.CLAUSE, 1), (Op.IF, 0))
            changes = self._condition(argument) if is_guard else self.expression(argument)
            yield from _rebuilt(_within(expr.args, place, changes), partial(_with, expr, "args"))
