"""Says in a plain sentence why an expectation failed."""

from collections.abc import Sequence
from itertools import chain

from rulekit.base.spans import Span
from rulekit.engine.story.wording import Wording, capitalised, counted, listed, spaced
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Expr, Fact, argument_of, expressions_in
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO

_WANTED = {"==": "", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPERATORS = {"+": "plus", "-": "less", "*": "times", "/": "divided by"}
_FORBIDDEN = ", which must not happen"
_NAMES = {
    "origin": "the space where the move began",
    "steps": "the number of steps",
    "spare": "the number of steps left over",
    "next_player": "the next to play",
    "winners": "the list of winners",
}


def what_is_wrong(game: Game, line: Span | None, values: Sequence[tuple[str, str]]) -> str:
    """`line` is the condition that failed, and `values` came with it. Empty if there are no words for it."""
    blocks = [reaction.body for law in game.laws for reaction in law.reactions]
    blocks += [example.steps for example in game.examples]
    standing = (part for law in game.laws for condition in law.always for part in condition.walk())
    parts = chain(standing, *map(expressions_in, blocks))
    condition = next((part for part in parts if part.span == line and part.type == YESNO), None)
    try:
        return capitalised(_Explainer(game, values).failed(condition, True)) + "." if condition else ""
    except _NoWords:
        return ""


class _NoWords(Exception):
    pass


class _Explainer:
    def __init__(self, game: Game, values: Sequence[tuple[str, str]]) -> None:
        self.parts = game.parts
        self.words = Wording(game)
        self.values = dict(values)

    def failed(self, condition: Expr, wanted: bool) -> str:
        """A clause that says how `condition` is not as `wanted`."""
        match condition:
            case logic.Not():
                return self.failed(condition.operand, not wanted)
            case logic.Or() | logic.And() if wanted == isinstance(condition, logic.Or):
                clauses = (self.failed(part, wanted).partition(", but should")[0] for part in condition.parts)
                return "one of these must change: " + "; ".join(c.removesuffix(_FORBIDDEN) for c in clauses)
            case logic.Compare(right=logic.Literal(value=())):
                whole = argument_of(Builtin.CARDS_IN, condition.left) or condition.left
                return self._but(self._thing(whole), "empty", wanted == (condition.sign == "=="))
            case logic.Compare(sign=sign):
                return self._compared(condition.left, condition.right, sign if wanted else _OPPOSITE[sign])
            case logic.InList(items=logic.Status(fact=Fact.WINNERS)):
                return self._but(self._thing(condition.item), "among the winners", wanted)
            case logic.InPile():
                return self._but(self._thing(condition.card), f"in {self._thing(condition.pile)}", wanted)
            case logic.InList(items=logic.ListOf(items=items)):
                return self._should(condition.item, listed([*map(self._value, items)], "or"), wanted)
            case logic.InList():
                return self._should(condition.item, f"one of {self._value(condition.items)}", wanted)
            case logic.InRange(item=item, low=low, high=high):
                return self._should(item, f"from {self._value(low)} to {self._value(high)}", wanted)
            case logic.Status(fact=Fact.GAME_OVER):
                return self._but("the game", "over", wanted)
        now, then = ("no", "yes") if wanted else ("yes", "no")
        return f"{self._name(condition)} is {now}, but should be {then}"

    @staticmethod
    def _but(subject: str, state: str, wanted: bool) -> str:
        return f"{subject} is {'not ' * wanted}{state}, but should {'be' if wanted else 'not be'}"

    def _compared(self, left: Expr, right: Expr, relation: str) -> str:
        if isinstance(left, logic.Literal | logic.Old) and not isinstance(right, logic.Literal | logic.Old):
            left, right, relation = right, left, _MIRRORED[relation]
        if relation == "!=":
            return " ".join(self._described(left)) + _FORBIDDEN
        return self._should(left, _WANTED[relation] + self._value(right) + self._why(right, left), True)

    def _should(self, expr: Expr, target: str, wanted: bool) -> str:
        subject, verb, value = self._described(expr)
        should = {"is": "be", "is on": "be on", "has": "have"}[verb]
        return f"{subject} {verb} {value}, but should {'not ' * (not wanted)}{should} {target}"

    def _described(self, expr: Expr) -> tuple[str, str, str]:
        """A subject, a verb and what follows it."""
        value, expr = self._value(expr), _bare(expr)
        if isinstance(expr, logic.TokensOf):
            return self._thing(expr.holder), "has", self.words.tokens(expr.tokens, _number(value))
        try:
            if pawn := argument_of(Builtin.SPACE_OF, expr):
                return self._thing(pawn), "is on", value
            if pile := argument_of(Builtin.PILE_SIZE, expr):
                return self._thing(pile), "has", counted(_number(value), "card")
            return self._name(expr), "is", value
        except _NoWords:
            if expr.type != NUMBER:
                raise
            return "the count", "is", value

    def _why(self, expr: Expr, subject: Expr) -> str:
        """Where a value that is worked out comes from."""
        try:
            if isinstance(expr, logic.Arithmetic):
                return f": that is {self._term(expr, subject)}"
            if isinstance(expr, logic.Old) and _text(expr.operand) == _text(subject):
                return ", going by what it was before"
            names_itself = isinstance(expr, logic.LocalName) and _text(expr).lower() not in _NAMES
            if not names_itself:
                return f", which is {self._name(expr)}"
        except _NoWords:
            pass
        return ""

    def _term(self, expr: Expr, subject: Expr) -> str:
        if isinstance(expr, logic.Arithmetic):
            # Words have no brackets, so only what reads from left to right is told.
            if expr.sign not in _OPERATORS or isinstance(expr.right, logic.Arithmetic):
                raise _NoWords
            if expr.sign in "*/" and isinstance(expr.left, logic.Arithmetic):
                raise _NoWords
            return f" {_OPERATORS[expr.sign]} ".join(self._term(part, subject) for part in expr.operands)
        if isinstance(expr, logic.Old) and _text(expr.operand) == _text(subject):
            return f"the {self._value(expr)} from before"
        if isinstance(expr, logic.Literal) and _text(expr) not in self.parts.settings:
            return self._value(expr)
        return f"{self._name(expr)} ({self._value(expr)})"

    def _value(self, expr: Expr) -> str:
        if isinstance(expr, logic.Literal):
            return self.words.value(expr.type, expr.value)
        if number := argument_of(Builtin.SPACE_NUMBERED, expr):
            return f"space {self._value(number)}"
        if _text(expr) not in self.values:
            raise _NoWords
        return self.values[_text(expr)]

    def _thing(self, expr: Expr) -> str:
        """What people call a player, a card, a pile or a pawn."""
        expr = _bare(expr)
        if expr.type in (BOX, GAME):
            return "the box" if expr.type == BOX else "the game"
        if isinstance(expr, logic.Held):
            things = self.parts.pawns if expr.type == PAWN else self.parts.piles
            return self._belonging(expr.holder, self.words.label(things[expr.first].name))
        if isinstance(expr, logic.LocalName) and expr.type == PAWN:
            # Its value may be the pawn's space.
            return "the " + self.words.label(self.parts.pawns[0].name)
        if isinstance(seat := argument_of(Builtin.PLAYER_IN_SEAT, expr), logic.Literal):
            return self.words.player(seat.value - 1)
        if expr.type in (SPACE, PLAYER, CARD, PILE, PAWN):
            return self._value(expr)
        raise _NoWords

    def _belonging(self, holder: Expr, thing: str) -> str:
        if holder.type == GAME:
            return f"the {thing}"
        owner = self._thing(holder)
        return f"{owner}'s {thing}" if holder.type == PLAYER else f"the {thing} of {owner}"

    def _name(self, expr: Expr) -> str:
        """What is measured, without its value."""
        expr = _bare(expr)
        text = _text(expr).lower()
        match expr:
            case logic.StateOf():
                label = self.words.label(self.parts.variables[expr.variable].name)
                thing = self._belonging(expr.holder, f'"{label}"' if expr.type == YESNO else label)
                return f"{thing} for {self._value(expr.key)}" if expr.key else thing
            case logic.ForSeat():
                return (
                    self._belonging(expr.holder, spaced(expr.name)) if "." in text else f"the {spaced(text)}"
                )
            case logic.TokensOf():
                return f"what {self._thing(expr.holder)} has"
            case logic.ColumnOf():
                return f'the "{spaced(expr.column)}" of {self._value(expr.row)}'
            case logic.Literal() if text in self.parts.settings:
                return f"the {spaced(text)}"
            case logic.LocalName() | logic.Status() if text.isidentifier() and len(text) > 2:
                return _NAMES.get(text) or f"the {spaced(text)}"
            case logic.Apply(function=Builtin.DISTANCE, arguments=[start, end]):
                return f"the distance from {self._value(start)} to {self._value(end)}"
            case logic.Apply(function=Builtin.TOP | Builtin.BOTTOM, arguments=[pile]):
                return f"the {expr.function.name.lower()} card of {self._thing(pile)}"
            case logic.Apply(function=Builtin.PILE_SIZE, arguments=[pile]):
                return f"the size of {self._thing(pile)}"
            case logic.Apply(function=Builtin.LENGTH, arguments=[items]) if _text(items).isidentifier():
                return f"the number of {spaced(_text(items))}"
            case logic.Apply(arguments=[holder]) if (
                "." in text
                and (member := text.rpartition(".")[2]).isidentifier()
                and holder.span != expr.span
            ):
                return self._belonging(holder, f'"{spaced(member)}"')
        raise _NoWords


def _text(expr: Expr) -> str:
    return " ".join(expr.span.text.split())


def _bare(expr: Expr) -> Expr:
    return _bare(expr.operand) if isinstance(expr, logic.Present) else expr


def _number(value: str) -> int:
    try:
        return int(value.replace(",", ""))
    except ValueError:
        raise _NoWords from None
