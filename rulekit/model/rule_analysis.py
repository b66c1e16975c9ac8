"""Reads a rule's logic, to learn what the rule is about."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from textwrap import dedent

from rulekit.base.spans import Span
from rulekit.model import logic
from rulekit.model.components import Column, Pawn, Pile, Track
from rulekit.model.game import Game, Rule
from rulekit.model.logic import Builtin, Expr, argument_of
from rulekit.model.types import PAWN, PILE, SPACE, Type


def spaces_sought(game: Game, rule: Rule) -> set[int]:
    """The spaces that its condition names, also through defines, but not those that it rules out.

    Nor does it seek a space that it only looks over, or whose state it reads.
    """
    pending = [reaction.guard for reaction in rule.reactions if reaction.guard]
    spaces: set[int] = set()
    for expr in pending:
        if isinstance(expr, logic.Literal) and SPACE in (expr.type, expr.type.item):
            # A whole track is a range, and is about no space in particular.
            named = expr.value if expr.type.item else [expr.value]
            spaces.update(() if isinstance(named, range) else named)
        elif isinstance(expr, logic.Comprehension):
            sources = [clause.source for clause in expr.clauses]
            pending += [operand for operand in expr.operands if operand not in sources]
        elif (
            not isinstance(expr, logic.Not | logic.InRange | logic.Range | logic.StateOf)
            and getattr(expr, "sign", "") != "!="
        ):
            called = [game.defines[expr.define].body] if isinstance(expr, logic.UseDefine) else []
            pending += [*expr.operands, *(body for body in called if body not in pending)]
    return spaces


def rules_of_spaces(game: Game) -> dict[int, Rule]:
    """For each space that a rule about arriving singles out, the first such rule."""
    arriving = (
        r for r, reaction in game.reactions() if game.events[reaction.event].builtin in ("lands", "enters")
    )
    found: dict[int, Rule] = {}
    for rule in arriving:
        found |= dict.fromkeys(spaces_sought(game, rule) - found.keys(), rule)
    return found


def reads_column(parts: Iterable[Expr], column: Column) -> bool:
    """Whether any of them reads that column of a space."""
    return any(
        isinstance(e, logic.ColumnOf) and e.column == column.name and e.row.type == SPACE for e in parts
    )


def values_named(parts: Iterable[Expr], kind: Type) -> set[int]:
    constants = (e for e in parts if isinstance(e, logic.Literal) and kind in (e.type, e.type.item))
    return {value for e in constants for value in (e.value if e.type.item else [e.value])}


def names_read(game: Game, parts: Iterable[Expr]) -> set[str]:
    """Of the piles, pawns, tokens and state that any of them reads, also through defines."""
    names: set[str] = set()
    things: dict[Type, Sequence[Pile | Pawn]] = {PILE: game.parts.piles, PAWN: game.parts.pawns}
    for part in game.with_defines(parts):
        if isinstance(part, logic.StateOf):
            names.add(game.parts.variables[part.variable].name)
        elif isinstance(part, logic.TokensOf):
            names.add(part.tokens)
        elif isinstance(part, logic.Held):
            names.add(things[part.type.innermost][part.first].name)
        elif argument_of(Builtin.PAWNS_OF, part):
            names.update(pawn.name for pawn in game.parts.pawns)
        elif isinstance(part, logic.Literal) and part.type in things and part.value is not None:
            names.add(things[part.type][part.value].name)
    return names


def read_by_law(game: Game, name: str, line: Span | None = None) -> set[str]:
    """For a built-in law, it is what the rule reads in which that `line` went wrong."""
    parts = [part for law in game.laws if law.name == name for part in law.expressions()]
    for rule in game.rules if line else ():
        if any(part.span == line for part in (*rule.expressions(), *rule.statements())):
            parts += rule.expressions()
    return names_read(game, parts)


@lru_cache(maxsize=8)
def searched_piles(game: Game) -> set[int]:
    """Hands, and the piles that the rules look through. Of any other, the top card matters most."""
    parts = [part for rule in game.rules for part in rule.expressions()]
    parts += [part for define in game.defines for part in define.body.walk()]
    searched = [
        part.operands[-1]
        for part in parts
        if isinstance(part, logic.InPile) or argument_of(Builtin.CARDS_IN, part)
    ]
    piles = game.parts.piles
    if any(not isinstance(pile, logic.Held | logic.Literal) for pile in searched):
        return set(range(len(piles)))
    names = names_read(game, searched)
    return {index for index, pile in enumerate(piles) if pile.name in names or pile.sight == "owner"}


@lru_cache(maxsize=8)
def piles_used_in_order(game: Game) -> set[str]:
    """The names of those that a rule draws from, or whose cards it picks by their place."""
    parts = game.with_defines(part for rule in game.rules for part in rule.expressions())
    by_place = (Builtin.TOP, Builtin.BOTTOM, Builtin.ITEM, Builtin.FIRST, Builtin.LAST, Builtin.REVERSED)
    piles = [pile for part in parts for way in by_place if (pile := argument_of(way, part))]
    piles += [found.source for found in game.statements() if isinstance(found, logic.Draw)]
    return names_read(game, (part for pile in piles for part in pile.walk()))


@lru_cache(maxsize=8)
def is_won_by_finishing(game: Game) -> bool:
    """Where a rule says who wins, the first to finish may well be the first to lose."""
    return not any(isinstance(found, logic.Win) for found in game.statements())


def rules_leading_onto(game: Game, path: Track) -> list[Rule]:
    return [
        r
        for r in game.rules
        if any(isinstance(s, logic.Follow) and s.path == path.name for s in r.statements())
    ]


def sure_destination(rule: Rule) -> int | None:
    """The space that a rule with one trigger always sends a pawn to."""
    body = rule.reactions[0].body if len(rule.reactions) == 1 else ()
    ends = (
        found.space
        for found in body
        if isinstance(found, logic.Jump | logic.Place) and isinstance(found.pawn, logic.LocalName)
    )
    return next((end.value for end in ends if isinstance(end, logic.Literal)), None)


def _defines_used(game: Game, rule: Rule) -> list[Span]:
    """Also those that it uses through others."""
    called = (
        game.defines[part.define].name
        for part in game.with_defines(rule.expressions())
        if isinstance(part, logic.UseDefine) and not game.defines[part.define].is_built_in
    )
    # One that stands for a shown value is called `shown NAME`.
    names = (name.rpartition(" ") for name in dict.fromkeys(called))
    return [game.declarations[sort or "define", name][0] for sort, _, name in names]


def logic_of(game: Game, rule: Rule) -> str:
    """As it is written, without the sentence, and followed by the defines that it needs."""
    triggers = (dedent(_indentation(found.span) + found.span.text).rstrip() for found in rule.reactions)
    defines = "\n".join(span.text.rstrip() for span in _defines_used(game, rule))
    return "\n\n".join(filter(None, ["\n".join(triggers), defines]))


def _indentation(span: Span) -> str:
    return span.file.line_text(span.line)[: span.column - 1]


def substituted(expr: Expr, arguments: dict[int, Expr]) -> Expr:
    if isinstance(expr, logic.LocalName):
        return arguments.get(expr.number, expr)
    return expr.with_operands(lambda operand: substituted(operand, arguments))
