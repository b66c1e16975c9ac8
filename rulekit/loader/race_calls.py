"""Finds where the rules judge a try in a race, and which way is the right one."""

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from itertools import islice

from attrs import frozen

from rulekit.loader.secrets.offers import dependence
from rulekit.model import logic
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Block, Effect, Expr, any_has, is_local
from rulekit.model.rule_analysis import substituted
from rulekit.model.types import BOX, GAME, PILE, YESNO

_MOST_REASONS, _MOST_VALUES, _MOST_EVENTS_DEEP = 6, 12, 8

# A guarded reaction, or an `if` with its outcome.
Branch = Reaction | tuple[logic.Stmt, bool]
Tests = tuple[tuple[Expr, bool], ...]


@frozen(eq=False)
class Reason:
    """It explains a call if its `test` comes out as `holds`. `parts` are those whose values are told."""

    test: Expr
    holds: bool
    parts: tuple[Expr, ...]


@frozen(eq=False)
class RaceCall:
    """`racer` is the number of a local. `tests` lead to the branch, each with its outcome."""

    choice: str
    racer: int
    is_right: bool
    tests: Tests
    reasons: tuple[Reason, ...]


@lru_cache(maxsize=8)
def race_calls(game: Game) -> Mapping[Branch, RaceCall]:
    """A branch is right if it brings the racer nearer to winning. One that hangs on a secret has no call."""
    calls: dict[Branch, RaceCall] = {}
    for race in game.statements():
        if isinstance(race, logic.RaceFor) and isinstance(choice := race.body[0], logic.Choose):
            _Judge(game, choice.choice, calls).search(choice.body, race.local, ())
    return calls


class _Judge:
    def __init__(self, game: Game, choice: str, calls: dict[Branch, RaceCall]) -> None:
        self._game, self._choice, self._calls = game, choice, calls
        self._goals, self._searched = dict(_goals(game)), set[Reaction]()
        self._worths: dict[tuple[Reaction, int], int] = {}

    def search(self, block: Block, racer: int, tests: Tests) -> bool:
        """Says whether the block has a call. `tests` still hold at its first statement."""
        known = len(self._calls)
        for found in block:
            if isinstance(found, logic.IfElse):
                ways = {True: found.body, False: found.orelse}
                for holds, way in ways.items():
                    leading, own = (*tests, (found.condition, holds)), self._worth(way, racer)
                    if own or not self.search(way, racer, leading):
                        worth = own or -self._worth(ways[not holds], racer)
                        self._add((found, holds), found.body + found.orelse, racer, worth, leading)
            for reaction, slot in self._reactions(found, racer):
                if reaction not in self._searched:
                    self._searched.add(reaction)
                    guard = ((reaction.guard, True),) if reaction.guard else ()
                    if guard and (worth := self._worth(reaction.body, slot)):
                        self._add(reaction, reaction.body, slot, worth, guard)
                    else:
                        self.search(reaction.body, slot, guard)
            tests = ()
        return len(self._calls) > known

    def _add(self, branch: Branch, block: Block, racer: int, worth: int, tests: Tests) -> None:
        game = self._game
        parts = game.with_defines(part for test, _ in tests for part in test.walk())
        hidden = dependence(game)
        is_open = hidden.statements.isdisjoint(block) and hidden.reading.isdisjoint(test for test, _ in tests)
        if worth and is_open and not any_has(Effect.ASKS_CHANCE, parts):
            reasons = (reason for test, holds in tests for reason in _reasons(game, test, holds))
            self._calls[branch] = RaceCall(
                self._choice, racer, worth > 0, tests, (*islice(reasons, _MOST_REASONS),)
            )

    def _reactions(self, found: logic.Stmt, racer: int) -> Iterator[tuple[Reaction, int]]:
        """Those that it sets off about the racer, with the racer's slot."""
        if isinstance(found, logic.Announce):
            for slot in [at for at, value in enumerate(found.slots) if is_local(value, racer)][:1]:
                yield from ((own, slot) for _, own in self._game.reactions() if own.event == found.event)

    def _worth(self, block: Block, racer: int, depth: int = 0) -> int:
        """What the block is sure to bring the racer, with all that its events may."""
        total = 0
        for found in block:
            total += sum(self._goals.get(thing, 0) * sign for thing, sign in _changes(found, racer))
            if depth or not isinstance(found, logic.IfElse):
                total += sum(self._worth(inner, racer, depth) for inner in found.blocks.values())
            for key in self._reactions(found, racer) if depth < _MOST_EVENTS_DEEP else ():
                if key not in self._worths:
                    self._worths[key] = self._worth(key[0].body, key[1], depth + 1)
                total += self._worths[key]
        return total


def _thing(expr: Expr) -> Hashable:
    """What a player has, whoever the player is."""
    match expr:
        case logic.Held():
            return expr.type, expr.first
        case logic.StateOf():
            return expr.variable
        case logic.TokensOf():
            return expr.tokens
    return None


def _changes(found: logic.Stmt, racer: int) -> Iterator[tuple[Hashable, int]]:
    """What the racer gets more of, with 1, or less of, with -1."""

    def own(expr: Expr, sign: int) -> Iterator[tuple[Hashable, int]]:
        held = (part for part in expr.walk() if isinstance(part, logic.Held | logic.StateOf))
        return ((_thing(part), sign) for part in held if is_local(part.holder, racer))

    match found:
        case logic.Put(card=source) | logic.PutAll(cards=source) | logic.Draw(source=source):
            yield from (*own(found.target, 1), *own(source, -1))
        case logic.AddTo(target=target, amount=amount) | logic.Move(pawn=target, steps=amount):
            is_less = isinstance(amount, logic.Negate) or (
                isinstance(amount, logic.Literal) and amount.value < 0
            )
            yield from own(
                target, -1 if is_less != (isinstance(found, logic.AddTo) and found.sign == "-") else 1
            )
        case logic.Transfer():
            yield found.tokens, is_local(found.taker, racer) - is_local(found.giver, racer)
        case logic.MissTurn() | logic.SitOut():
            yield logic.MissTurn, is_local(found.player, racer)
        case logic.Win():
            yield logic.Win, any(is_local(part, racer) for part in (found.players, *found.players.operands))


def _goals(game: Game) -> Iterator[tuple[Hashable, int]]:
    """Whether more of a thing wins, or less. A later answer overrules an earlier one."""

    def measured(expr: Expr, sign: int) -> Iterator[tuple[Hashable, int]]:
        if _thing(expr) is not None:
            yield _thing(expr), sign
        elif isinstance(expr, logic.UseDefine):
            yield from measured(game.defines[expr.define].body, sign)
        for at, part in enumerate(expr.operands):
            is_taken_off = isinstance(expr, logic.Arithmetic) and (expr.sign, at) == ("-", 1)
            yield from measured(part, -sign if is_taken_off or isinstance(expr, logic.Negate) else sign)

    yield from ((logic.Win, 1), (logic.MissTurn, -1))
    yield from ((_thing(part), 1) for part in game.expressions() if _thing(part) is not None)
    yield from ((name, 1) for name in game.parts.tokens)
    for _, reaction in game.reactions():
        if any(isinstance(found, logic.Win | logic.Finish) for found in logic.statements_in(reaction.body)):
            parts = game.with_defines(reaction.expressions())
            for test in (part for part in parts if isinstance(part, logic.Compare)):
                is_zero = test.sign == "==" and isinstance(test.right, logic.Literal) and not test.right.value
                yield from measured(test.left, -1 if is_zero or "<" in test.sign else 1)
    wins = (found for found in game.statements() if isinstance(found, logic.Win))
    for part in game.with_defines(logic.expressions_in(wins)):
        yield from measured(part.score, 1) if isinstance(part, logic.Leaders) else ()


def _reasons(game: Game, test: Expr, holds: bool) -> Iterator[Reason]:
    match test:
        case logic.Not():
            yield from _reasons(game, test.operand, not holds)
        case logic.And() | logic.Or():
            yield from (reason for part in test.parts for reason in _reasons(game, part, holds))
        case logic.UseDefine():
            define = game.defines[test.define]
            arguments = dict(zip(define.parameters, test.arguments, strict=True))
            yield from _reasons(game, substituted(define.body, arguments), holds)
        case _:
            yield Reason(test, holds, (*islice(_values_in(test), _MOST_VALUES),))


def _values_in(test: Expr) -> Iterator[Expr]:
    loops = (part for part in test.walk() if isinstance(part, logic.Comprehension | logic.Leaders))
    bound = {clause.name.number for loop in loops for clause in loop.clauses}
    for part in test.walk():
        is_free = not any(isinstance(name, logic.LocalName) and name.number in bound for name in part.walk())
        if is_free and part.type not in (PILE, BOX, GAME, YESNO) and not isinstance(part, logic.Literal):
            yield part
