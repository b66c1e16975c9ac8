"""Makes small changes to a game's rules, one at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeGuard, TypeVar, cast

from attrs import evolve, field, frozen

from rulekit.base.errors import LoadError
from rulekit.base.spans import Span
from rulekit.loader.load import load_again
from rulekit.model import logic
from rulekit.model.game import Game, Reaction, Rule
from rulekit.model.logic import Builtin, Expr, Stmt, expressions_in
from rulekit.model.types import NUMBER, SPACE, YESNO

T = TypeVar("T")
Node = TypeVar("Node", bound=Expr | Stmt)

_FLIPPED = {"==": "!=", "!=": "==", "<": ">", ">": "<", ">=": "<=", "<=": ">="}
_SPELT = {"==": "is", "!=": "is not"}
_PAIRS = ((Builtin.TOP, Builtin.BOTTOM), (Builtin.ANY, Builtin.ALL), (Builtin.MIN, Builtin.MAX))
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}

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
    defines = (game.defines[place] for place in sorted(_defines_in_play(game)))
    for name in dict.fromkeys(define.name for define in defines if not define.is_built_in):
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
                changed = load_again(game, [*others, f"{name}={shifted}"])
                yield Mutant(f"{kind} {name}", f"{value} becomes {shifted}", span, changed)


def _defines_in_play(game: Game) -> set[int]:
    parts = game.with_defines(part for rule in game.rules for part in rule.expressions())
    return {part.define for part in parts if isinstance(part, logic.UseDefine)}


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


def _swapped(old: Expr, new: Expr, operand: Expr) -> Expr:
    return new if operand is old else operand


def _quoted(span: Span) -> str:
    return f"`{span.headline}`"


def _is_written_comparison(expr: Expr) -> TypeGuard[logic.Compare]:
    """A trigger such as `lands on GOAL` is a comparison too, but has no sign to flip."""
    return isinstance(expr, logic.Compare) and expr.right.span != expr.span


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
        if reaction.is_upkeep:
            return
        if reaction.guard:
            yield from _rebuilt(self._condition(reaction.guard), partial(_with, reaction, "guard"))
        # Dropping a rule's only statement is dropping the rule, unless it stands in for other rules.
        changes = self._block(reaction.body, may_drop=not is_one_line or reaction.timing == "instead")
        yield from _rebuilt(changes, partial(_with, reaction, "body"))

    def _block(self, block: Sequence[Stmt], *, may_drop: bool = True) -> Iterator[Change[tuple[Stmt, ...]]]:
        for place, statement in enumerate(block):
            later = {
                part.number
                for part in expressions_in(block[place + 1 :])
                if isinstance(part, logic.LocalName)
            }
            if (
                may_drop
                and not isinstance(statement, logic.Nothing)
                and getattr(statement, "local", None) not in later
            ):
                nothing = logic.Nothing(statement.span)
                dropped = (f"{_quoted(statement.span)} is dropped", statement.span, nothing)
                yield from _within(block, place, iter([dropped]))
            yield from _within(block, place, self._statement(statement))

    def _statement(self, statement: Stmt) -> Iterator[Change[Stmt]]:
        yield from self._operands(statement)
        for name, block in statement.blocks.items():
            changes = self._block(block, may_drop=not isinstance(statement, logic.RaceFor))
            yield from _rebuilt(changes, partial(_with, statement, name))

    def _operands(self, node: Node) -> Iterator[Change[Node]]:
        holders = (node, *(node.clauses if isinstance(node, logic.Comprehension | logic.Leaders) else ()))
        conditions = [getattr(holder, "condition", None) for holder in holders]
        if isinstance(node, logic.RaceFor) and node.until:
            conditions.append(node.until)
            yield f"`until {node.until.span.headline}` is dropped", node.until.span, evolve(node, until=None)
        for operand in node.operands:
            changes = self._condition(operand) if operand in conditions else self.expression(operand)
            for change, span, new in changes:
                yield change, span, cast(Node, node.with_operands(partial(_swapped, operand, new)))

    def _condition(self, condition: Expr) -> Iterator[Change[Expr]]:
        # To negate a lone `is` is to flip it.
        if not (_is_written_comparison(condition) and condition.sign in _SPELT):
            negated = logic.Not(YESNO, condition.span, condition)
            yield f"{_quoted(condition.span)} is negated", condition.span, negated
        yield from self.expression(condition)

    def expression(self, expr: Expr) -> Iterator[Change[Expr]]:
        if (
            isinstance(expr, logic.Literal)
            and expr.type in (NUMBER, SPACE)
            and expr.span.text.lstrip("-− ").isdigit()
        ):
            for shifted in (expr.value + 1, expr.value - 1):
                if expr.type == NUMBER or shifted in self.spaces:
                    yield f"{expr.value} becomes {shifted}", expr.span, evolve(expr, value=shifted)
        if _is_written_comparison(expr):
            opposite = _FLIPPED[expr.sign]
            flipped = f"{expr.left.span.text} {_SPELT.get(opposite, opposite)} {expr.right.span.text}"
            yield f"{_quoted(expr.span)} becomes `{flipped}`", expr.span, evolve(expr, sign=opposite)
        if isinstance(expr, logic.And | logic.Or):
            for at, part in enumerate(expr.parts):
                if _is_written_comparison(part) or not isinstance(part, logic.Compare):
                    rest = (*expr.parts[:at], *expr.parts[at + 1 :])
                    yield (
                        f"{_quoted(part.span)} is left out",
                        part.span,
                        evolve(expr, parts=rest) if rest[1:] else rest[0],
                    )
        if isinstance(expr, logic.Apply) and expr.function in _OPPOSITES:
            other = _OPPOSITES[expr.function]
            word, other_word = expr.function.name.lower(), other.name.lower()
            # The checker also puts in functions that nobody wrote.
            if expr.span.text.lower().lstrip("( ").startswith(word):
                yield f"`{word}` becomes `{other_word}`", expr.span, evolve(expr, function=other)
        yield from self._operands(expr)
