"""Tells an expression as a noun phrase, such as "the top card of your hand"."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self, assert_never

from attrs import evolve

from rulekit.engine.story.wording import is_plural, listed, spaced
from rulekit.model import logic
from rulekit.model.logic import Builtin, Clause, Expr, Fact, argument_of
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO
from rulekit.view.english.grammar import Claim, Proposition, ordinal, plural, possessive
from rulekit.view.english.names import Vocabulary

_FACTS = {
    Fact.PLAYERS: "the players",
    Fact.WINNERS: "the winners",
    Fact.CURRENT_PLAYER: "the player whose turn it is",
    Fact.NEXT_PLAYER: "the next player",
    Fact.TURN_NUMBER: "the number of the turn",
    Fact.ROUND_NUMBER: "the number of the round",
    Fact.GAME_OVER: "whether the game is over",
}
_OPERATORS = {"+": "{} plus {}", "-": "{} minus {}", "*": "{} times {}"}
_OPERATORS |= {"/": "{} divided by {} (rounded down)", "mod": "the remainder of {} divided by {}"}
# The functions whose words are always the same. `{item}` is what one of the first argument is called.
_FUNCTIONS = {
    Builtin.ABS: "{} without its sign",
    Builtin.AHEAD: "the space {1} ahead of {0}",
    Builtin.BOTTOM: "the bottom {item} of {}",
    Builtin.CARDS_IN: "the {items} in {}",
    Builtin.COLUMN_NUMBER: "the column of {}",
    Builtin.DISTANCE: "the distance from {} to {}",
    Builtin.DISTINCT: "{}, without repeats",
    Builtin.FIRST: "the first of {}",
    Builtin.ITEM: "the one in place {1} among {0}",
    Builtin.KNOWN: "the cards in {1} that are known to {0}",
    Builtin.LAST: "the last of {}",
    Builtin.LINE: "the spaces in a line of up to {2} from {0} going {1}",
    Builtin.MAX: "the highest of {}",
    Builtin.MIN: "the lowest of {}",
    Builtin.NEXT: "the player after {}",
    Builtin.PAWN_OWNER: "the owner of {}",
    Builtin.PLACE_OF: "the place in which {} finished",
    Builtin.PLAYER_IN_SEAT: "the player whose seat is {}",
    Builtin.PREVIOUS: "the player before {}",
    Builtin.RANDOM: "a random one of {}",
    Builtin.REVERSED: "{}, in reverse order",
    Builtin.ROUTE_DISTANCE: "the number of steps that {} must take to reach {}",
    Builtin.ROW_NUMBER: "the row of {}",
    Builtin.SORTED: "{}, lowest first",
    Builtin.SPACE_NUMBER: "the number of {}",
    Builtin.SPACE_NUMBERED: "the space whose number is {}",
    Builtin.SPACE_OF: "the space of {}",
    Builtin.SPACES_OF: "the spaces of {}",
    Builtin.SUM: "the total of {}",
    Builtin.TOP: "the top {item} of {}",
}


class Phrases(Vocabulary, ABC):
    """All expressions have been `simplified`."""

    @abstractmethod
    def claim(self, expr: Expr, holds: bool = True) -> Proposition: ...

    def phrase(self, expr: Expr) -> str:
        value = self.values.get((expr.span, expr.type))
        if value is None or expr.type == YESNO or isinstance(expr, logic.Literal):
            return self.described(expr)
        is_name = expr.type == PLAYER or (isinstance(expr, logic.LocalName) and expr.type != NUMBER)
        return value if is_name and value != "none" else f"{self.described(expr)} ({value})"

    def operand(self, expr: Expr) -> str:
        """In brackets, if the words after it might be taken for a part of it."""
        is_open = isinstance(expr, logic.Arithmetic | logic.Conditional | logic.Join | logic.Negate)
        return f"({self.phrase(expr)})" if is_open else self.phrase(expr)

    def described(self, expr: Expr) -> str:
        """What it is, and not what it came to."""
        match expr:
            case logic.Literal():
                return self._literal(expr)
            case logic.LocalName():
                return self.names.get(expr.number) or self.written(expr.span.text, expr.type)
            case logic.Status():
                return _FACTS[expr.fact]
            case logic.ListOf():
                return listed([*map(self.operand, expr.items)]) or "nothing"
            case logic.Range():
                return f"the {plural(self.item_noun(expr))} from {self.operand(expr.low)} to {self.operand(expr.high)}"
            case logic.Join():
                return " followed by ".join(map(self.operand, expr.lists))
            case logic.Comprehension(element=logic.LocalName(number=n), clauses=[clause]) if (
                n == clause.name.number
            ):
                return f"the {self.each(clause, many=True)[0]}"
            case logic.Comprehension():
                return self._for_each(expr.element, expr.clauses)
            case logic.Leaders():
                return self._leaders(expr)
            case logic.Conditional():
                return f"{self.operand(expr.then)} if {self.claim(expr.condition)}, otherwise {self.phrase(expr.otherwise)}"
            case logic.Arithmetic(left=left, right=right):
                is_chain = isinstance(left, logic.Arithmetic) and {left.sign, expr.sign} <= {"+", "-"}
                return _OPERATORS[expr.sign].format(
                    (self.phrase if is_chain else self.operand)(left), self.operand(right)
                )
            case logic.Negate():
                return f"minus {self.operand(expr.operand)}"
            case (
                logic.Not()
                | logic.And()
                | logic.Or()
                | logic.Compare()
                | logic.InList()
                | logic.InRange()
                | logic.InPile()
            ):
                return f"whether {self.claim(expr)}"
            case _ if expr.type == YESNO and self.is_claim(expr):
                return f"whether {self.claim(expr)}"
            case logic.ColumnOf(row=holder) | logic.FaceOf(card=holder):
                return f"the {self._column(expr.column, expr.type == NUMBER)} of {self.operand(holder)}"
            case logic.StateOf():
                thing = self.belonging(
                    expr.holder, self.words.label(self.game.parts.variables[expr.variable].name)
                )
                return f"{thing} for {self.operand(expr.key)}" if expr.key else thing
            case logic.ForSeat():
                return self._for_seat(expr)
            case logic.TokensOf():
                has = Claim(self.holder(expr.holder), "have")
                return f"the number of {self.token_nouns(expr.tokens)[1]} that {has}"
            case logic.Held():
                things = self.game.parts.pawns if expr.type == PAWN else self.game.parts.piles
                is_first = expr.type == PAWN and self.game.parts.pawns[expr.first].ordinal > 0
                return self.belonging(
                    expr.holder, "first " * is_first + self.words.label(things[expr.first].name)
                )
            case logic.UseDefine(arguments=arguments):
                if len(arguments) == 1:
                    return self.belonging(arguments[0], self.term(expr))
                return f"the {self.term(expr)}" + f" for {listed([*map(self.operand, arguments)])}" * bool(
                    arguments
                )
            case logic.Apply():
                return self._applied(expr)
            case logic.Old():
                earlier = self.described(expr.operand)
                return f"what {earlier} {'were' if expr.type.item else 'was'} before"
            case logic.Present():
                return self.described(expr.operand)
            case _:
                assert_never(expr)

    @staticmethod
    def is_claim(expr: Expr) -> bool:
        """Whether a yes or no is told as a clause of its own, and not as a value that "is yes"."""
        if isinstance(expr, logic.Apply):
            return expr.function not in _FUNCTIONS
        return not isinstance(expr, logic.ForSeat | logic.Present)

    def holder(self, expr: Expr) -> str:
        return "the common pot" if expr.type == GAME else self.operand(expr)

    def belonging(self, holder: Expr, thing: str) -> str:
        if holder.type == GAME:
            return f"the {thing}"
        owner = self.operand(holder)
        return possessive(owner, thing) if holder.type == PLAYER else f"the {thing} of {owner}"

    def term(self, use: logic.UseDefine) -> str:
        if use.define not in self.terms:
            self.terms.append(use.define)
        name = self.game.defines[use.define].name.removeprefix("shown ")
        return f'"{spaced(name)}"'

    def setting_note(self, expr: Expr) -> str:
        name = expr.span.text.lower()
        return f" (the {spaced(name)})" if name in self.game.parts.settings else ""

    def each(self, clause: Clause, *, many: bool = False) -> tuple[str, Self]:
        """As in "card in your hand whose suit is hearts", and the wording in which that card has a name."""
        noun = self.item_noun(clause.source)
        name, letter = self.each_one(noun)
        inner = self.naming(clause.name.number, name)
        text = (plural(noun) if many else noun) + letter + self._among(clause.source)
        if clause.condition:
            text += " " + relative(name, inner.claim(clause.condition), noun, many=many)
        return text, inner

    def each_of(self, clauses: Sequence[Clause], word: str) -> tuple[str, Self]:
        texts, inner = [], self
        for clause in clauses:
            text, inner = inner.each(clause)
            texts.append(f"{word} {text}")
        return f"for {' and '.join(texts)}", inner

    def _among(self, source: Expr) -> str:
        if pile := argument_of(Builtin.CARDS_IN, source):
            return f" in {self.operand(pile)}"
        whole, nouns = self.described(source), f"the {plural(self.item_noun(source))}"
        is_narrowed = isinstance(source, logic.Range | logic.Literal) and whole.startswith(f"{nouns} ")
        return (
            whole.removeprefix(nouns) if whole == nouns or is_narrowed else f" among {self.operand(source)}"
        )

    def _for_each(self, element: Expr, clauses: Sequence[Clause]) -> str:
        lead, inner = self.each_of(clauses, "each")
        if len(clauses) == 1 and is_used_once(clauses[0], element) and not element.type == YESNO:
            return self.naming(clauses[0].name.number, lead.removeprefix("for ")).operand(element)
        return f"({inner.phrase(element)}, {lead})"

    def _leaders(self, expr: logic.Leaders) -> str:
        first, *others = expr.clauses
        text, inner = self.each(first, many=True)
        lead, inner = inner.each_of(others, "some")
        score, end = (
            (expr.score.operand, "lowest")
            if isinstance(expr.score, logic.Negate)
            else (expr.score, "highest")
        )
        best = Claim(inner.operand(score), "be", end + f", {lead}" * bool(others))
        name = inner.names[first.name.number]
        return f"the {text}{', and' * bool(first.condition)} {relative(name, best, self.item_noun(first.source), many=True)}"

    def _literal(self, expr: logic.Literal) -> str:
        parts, name, item = self.game.parts, expr.span.text.lower(), expr.type.item
        if expr.value is None:
            return "nobody" if expr.type == PLAYER else "nothing"
        if item and item.is_kind and len(expr.value) == len(parts.kinds[item.name].values):
            return f"the {plural(self.noun(item))}"
        if item in (CARD, SPACE) and name.isidentifier() and expr.value:
            label = self.words.label(name).removeprefix("the ")
            if item == CARD and is_plural(label):
                return f"the {label}"
            link = "of the" if name in (*parts.tracks, *parts.card_sets) else "called"
            return f"the {plural(self.noun(item))} {link} {label}"
        return self.words.value(expr.type, expr.value) + self.setting_note(expr)

    def _column(self, column: str, is_number: bool) -> str:
        label = self.words.column_look(column).label
        if "{n}" in label and (printed := re.sub(r"\s*[+-]?\{n\}", "", label).strip()):
            return f'"{printed}" {"number" if is_number else "value"}'
        return spaced(column) if "{n}" in label or not label else label

    def _for_seat(self, expr: logic.ForSeat) -> str:
        thing = self.belonging(expr.holder, self.words.label(expr.name))
        if expr.name not in self.game.parts.settings or (expr.span, expr.type) in self.values:
            return thing
        values = [self.words.value(expr.type, value) for value in expr.values]
        usual = max(reversed(values), key=values.count)
        odd = (
            f"; for {self.words.player(seat)}, {value}" for seat, value in enumerate(values) if value != usual
        )
        return f"{thing} ({usual}{''.join(odd)})"

    def counted_things(self, expr: Expr, *, many: bool = True) -> str:
        """What a `size` or a `count` counts, as in "dice in the tray whose number is 6". Else nothing."""
        match expr:
            case logic.Apply(
                function=Builtin.SUM, arguments=[logic.Comprehension(clauses=[clause]) as each]
            ) if each.element.type == YESNO:
                tests = (clause.condition, each.element) if clause.condition else (each.element,)
                return self.each(evolve(clause, condition=logic.And(YESNO, each.span, tests)), many=many)[0]
            case logic.Apply(function=Builtin.LENGTH, arguments=[logic.Comprehension(clauses=[clause])]):
                return self.each(clause, many=many)[0]
            case logic.Apply(function=Builtin.LENGTH | Builtin.PILE_SIZE, arguments=[items]):
                noun = self.item_noun(items)
                where = f" in {self.operand(items)}" if items.type == PILE else self._among(items)
                return (plural(noun) if many else noun) + where
        return ""

    def _applied(self, expr: logic.Apply) -> str:
        first = expr.arguments[0]
        if things := self.counted_things(expr):
            return f"the number of {things}"
        match expr.function, expr.arguments:
            case Builtin.PLAYER_IN_SEAT, [logic.Literal(value=seat)] if not self.setting_note(first):
                return self.words.player(seat - 1)
            case Builtin.ITEM, [_, logic.Literal(value=place)] if place > 0:
                return f"the {ordinal(place)} {self.item_noun(first)}{self._among(first)}"
            case Builtin.SUM, _ if first.type.item == YESNO:
                return f"the number of times that the answer is yes to {self.operand(first)}"
            case Builtin.SEAT_NUMBER, _:
                return self.belonging(first, "seat number")
            case Builtin.PAWNS_OF, _:
                return self.belonging(first, plural(self.noun(PAWN)))
        noun = self.item_noun(first)
        return _FUNCTIONS[expr.function].format(
            *map(self.operand, expr.arguments), item=noun, items=plural(noun)
        )


def is_used_once(clause: Clause, element: Expr) -> bool:
    """Whether "each card" can stand in the one place where the element reads the card, and mean the same."""
    parts = list(element.walk())
    is_simple = not any(
        isinstance(part, logic.Comprehension | logic.Leaders | logic.Conditional) for part in parts
    )
    return is_simple and sum(logic.is_local(part, clause.name.number) for part in parts) == 1


def relative(name: str, condition: Proposition, noun: str, *, many: bool = False) -> str:
    """A clause that narrows down the thing of that name, as in "whose suit is hearts"."""
    if not isinstance(condition, Claim):
        parts = [relative(name, part, noun, many=many) for part in condition.parts]
        is_plain = not condition.lead and all(isinstance(part, Claim) for part in condition.parts)
        return f" {condition.joiner} ".join(parts) if is_plain else f"(where {condition})"
    if condition.subject == name:
        pronoun = "who" if noun in ("player", "winner") else "that"
        return f"{pronoun} {evolve(condition, subject=plural(noun) if many else noun).predicate}"
    owned = re.fullmatch(
        rf"{re.escape(name)}'s (.+)|the ((?:(?! of ).)+) of {re.escape(name)}", condition.subject
    )
    return f"whose {owned[1] or owned[2]} {condition.predicate}" if owned else f"where {condition}"
