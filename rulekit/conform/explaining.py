"""Says in a plain sentence why an expectation failed."""

from collections.abc import Sequence
from itertools import chain

from rulekit.engine.wording import Wording, capitalised, counted, listed, spaced
from rulekit.model.game import Game
from rulekit.model.logic import Expr, Op, expressions_in
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO
from rulekit.spans import Span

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
        args = condition.args
        match condition.op:
            case Op.NOT:
                return self.failed(args[0], not wanted)
            case Op.OR | Op.AND if wanted == (condition.op is Op.OR):
                clauses = (self.failed(part, wanted).partition(", but should")[0] for part in args)
                return "one of these must change: " + "; ".join(c.removesuffix(_FORBIDDEN) for c in clauses)
            case Op.COMPARE if _calls(args[0], "in_order") and args[1].op is Op.CONST and not args[1].value:
                whole = args[0].args[0]
                whole = whole.args[0] if _calls(whole, "cards_in") else whole
                return self._but(self._thing(whole), "empty", wanted == (condition.value == "=="))
            case Op.COMPARE:
                return self._compared(
                    args[0], args[1], condition.value if wanted else _OPPOSITE[condition.value]
                )
            case Op.IN if args[1].op is Op.STATUS and args[1].value == "winners":
                return self._but(self._thing(args[0]), "among the winners", wanted)
            case Op.IN_PILE:
                return self._but(self._thing(args[0]), f"in {self._thing(args[1])}", wanted)
            case Op.IN if args[1].op is Op.LIST:
                return self._should(args[0], listed([*map(self._value, args[1].args)], "or"), wanted)
            case Op.IN:
                return self._should(args[0], f"one of {self._value(args[1])}", wanted)
            case Op.IN_RANGE:
                return self._should(args[0], "from {} to {}".format(*map(self._value, args[1:])), wanted)
            case Op.STATUS if condition.value == "game_over":
                return self._but("the game", "over", wanted)
        now, then = ("no", "yes") if wanted else ("yes", "no")
        return f"{self._name(condition)} is {now}, but should be {then}"

    @staticmethod
    def _but(subject: str, state: str, wanted: bool) -> str:
        return f"{subject} is {'not ' * wanted}{state}, but should {'be' if wanted else 'not be'}"

    def _compared(self, left: Expr, right: Expr, relation: str) -> str:
        if left.op in (Op.CONST, Op.OLD) and right.op not in (Op.CONST, Op.OLD):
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
        if expr.op is Op.TOKENS:
            return self._thing(expr.args[0]), "has", self.words.tokens(expr.value, _number(value))
        try:
            if _calls(expr, "position"):
                return self._thing(expr.args[0]), "is on", value
            if _calls(expr, "pile_size"):
                return self._thing(expr.args[0]), "has", counted(_number(value), "card")
            return self._name(expr), "is", value
        except _NoWords:
            if expr.type != NUMBER:
                raise
            return "the count", "is", value

    def _why(self, expr: Expr, subject: Expr) -> str:
        """Where a value that is worked out comes from."""
        try:
            if expr.op is Op.ARITHMETIC:
                return f": that is {self._term(expr, subject)}"
            if expr.op is Op.OLD and _text(expr.args[0]) == _text(subject):
                return ", going by what it was before"
            names_itself = expr.op is Op.LOCAL and _text(expr).lower() not in _NAMES
            if not names_itself:
                return f", which is {self._name(expr)}"
        except _NoWords:
            pass
        return ""

    def _term(self, expr: Expr, subject: Expr) -> str:
        if expr.op is Op.ARITHMETIC:
            # Words have no brackets, so only what reads from left to right is told.
            if expr.value not in _OPERATORS or expr.args[1].op is Op.ARITHMETIC:
                raise _NoWords
            if expr.value in "*/" and expr.args[0].op is Op.ARITHMETIC:
                raise _NoWords
            return f" {_OPERATORS[expr.value]} ".join(self._term(part, subject) for part in expr.args)
        if expr.op is Op.OLD and _text(expr.args[0]) == _text(subject):
            return f"the {self._value(expr)} from before"
        if expr.op is Op.CONST and _text(expr) not in self.parts.settings:
            return self._value(expr)
        return f"{self._name(expr)} ({self._value(expr)})"

    def _value(self, expr: Expr) -> str:
        if expr.op is Op.CONST:
            return self.words.value(expr.type, expr.value)
        if _calls(expr, "space_numbered"):
            return f"space {self._value(expr.args[0])}"
        if _text(expr) not in self.values:
            raise _NoWords
        return self.values[_text(expr)]

    def _thing(self, expr: Expr) -> str:
        """What people call a player, a card, a pile or a pawn."""
        expr = _bare(expr)
        if expr.type in (BOX, GAME):
            return "the box" if expr.type == BOX else "the game"
        if expr.op is Op.HELD:
            things = self.parts.pawns if expr.type == PAWN else self.parts.piles
            return self._belonging(expr.args[0], self.words.label(things[expr.value[0]].name))
        if expr.op is Op.LOCAL and expr.type == PAWN:
            # Its value may be the pawn's space.
            return "the " + self.words.label(self.parts.pawns[0].name)
        if _calls(expr, "seat") and expr.args[0].op is Op.CONST:
            return self.words.player(expr.args[0].value - 1)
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
        args, text = expr.args, _text(expr).lower()
        match expr.op:
            case Op.VARIABLE:
                label = self.words.label(self.parts.variables[expr.value].name)
                label = f'"{label}"' if expr.type == YESNO else label
                return self._belonging(args[0], label) if args else f"the {label}"
            case Op.TOKENS:
                return f"what {self._thing(args[0])} has"
            case Op.COLUMN:
                return f'the "{spaced(expr.value)}" of {self._value(args[0])}'
            case Op.CONST if text in self.parts.settings:
                return f"the {spaced(text)}"
            case Op.LOCAL | Op.STATUS if text.isidentifier() and len(text) > 2:
                return _NAMES.get(text) or f"the {spaced(text)}"
            case Op.BUILTIN if expr.value == "distance":
                return f"the distance from {self._value(args[0])} to {self._value(args[1])}"
            case Op.BUILTIN if expr.value in ("top", "bottom"):
                return f"the {expr.value} card of {self._thing(args[0])}"
            case Op.BUILTIN if expr.value == "pile_size":
                return f"the size of {self._thing(args[0])}"
            case Op.BUILTIN if expr.value == "length" and _text(args[0]).isidentifier():
                return f"the number of {spaced(_text(args[0]))}"
            case Op.BUILTIN if expr.value.startswith("."):
                return self._belonging(args[0], f'"{spaced(expr.value[1:])}"')
        raise _NoWords


def _text(expr: Expr) -> str:
    return " ".join(expr.span.text.split())


def _bare(expr: Expr) -> Expr:
    return _bare(expr.args[0]) if expr.op is Op.SOME else expr


def _calls(expr: Expr, function: str) -> bool:
    return expr.op is Op.BUILTIN and expr.value == function


def _number(value: str) -> int:
    try:
        return int(value.replace(",", ""))
    except ValueError:
        raise _NoWords from None
