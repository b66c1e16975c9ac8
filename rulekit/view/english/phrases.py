"""Tells an expression as a noun phrase, such as "the top card of your hand"."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self, assert_never

from attrs import evolve, frozen

from rulekit.model import logic
from rulekit.model.logic import Builtin, Clause, Expr, Fact, argument_of
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO
from rulekit.view.english.grammar import YOU, Assertion, Proposition, ordinal, plural, possessive
from rulekit.view.english.names import Vocabulary, remembered
from rulekit.view.wording import OUT_OF_THE_GAME, is_plural, listed, spaced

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
    Builtin.AHEAD: "the space that {0} would reach by moving {1}",
    Builtin.BOTTOM: "the bottom {item} of {}",
    Builtin.CARDS_IN: "the {items} in {}",
    Builtin.COLUMN_NUMBER: "the column of {}",
    Builtin.DISTANCE: "the distance from {} to {}",
    Builtin.DISTINCT: "{} (without repeats)",
    Builtin.FIRST: "the first of {}",
    Builtin.ITEM: "the {item} at position {1} among {0}",
    Builtin.KNOWN: "the cards in {1} known to {0}",
    Builtin.LAST: "the last of {}",
    Builtin.LINE: "the spaces in a line of up to {2} from {0} going {1}",
    Builtin.MAX: "the highest of {}",
    Builtin.MIN: "the lowest of {}",
    Builtin.NEIGHBOURS: "the spaces next to {}",
    Builtin.NEXT: "the player after {}",
    Builtin.PAWN_OWNER: "the owner of {}",
    Builtin.PLACE_OF: "the place in which {} finished",
    Builtin.PLAYER_IN_SEAT: "the player whose seat is {}",
    Builtin.PREVIOUS: "the player before {}",
    Builtin.RANDOM: "a random one of {}",
    Builtin.REACHABLE: "the spaces that can be reached from {} through {}",
    Builtin.REVERSED: "{} (in reverse order)",
    Builtin.ROUTE_DISTANCE: "the number of steps that {} must take to reach {}",
    Builtin.ROW_NUMBER: "the row of {}",
    Builtin.SORTED: "{} (lowest first)",
    Builtin.SPACE_NUMBER: "the number of {}",
    Builtin.SPACE_NUMBERED: "the space whose number is {}",
    Builtin.SPACE_OF: "the space of {}",
    Builtin.SPACES_OF: "the spaces of {}",
    Builtin.SUM: "the total of {}",
    Builtin.TOP: "the top {item} of {}",
}


@frozen
class Stock:
    """How an amount is told: "you have", or "there are", so many of the things."""

    subject: str
    verb: str
    one: str
    many: str


_TABLE_WORDS = {
    "leader": "the leader",
    "leaders": "the leaders",
    "straggler": "the player furthest behind",
    "stragglers": "the players furthest behind",
    "other_pawns": "the others' {pawns} there",
}


class PhraseTeller(Vocabulary, ABC):
    """All expressions have been `simplified`."""

    @abstractmethod
    def claim(self, expr: Expr, holds: bool = True) -> Proposition: ...

    def phrase(self, expr: Expr) -> str:
        value = self.values.get((expr.span, expr.type))
        if value is None or expr.type == YESNO or isinstance(expr, logic.Literal) or expr is self.measured:
            return self.described(expr)
        is_name = isinstance(expr, logic.LocalName | logic.UseDefine) and expr.type != NUMBER
        if (is_name or expr.type == PLAYER) and value != "none":
            return value
        # One bracket is enough, so its own parts go without their values.
        names = {key: it for key, it in self.values.items() if key[1] == PLAYER or key[0].text.isidentifier()}
        return f"{evolve(self, values=names).described(expr)} ({value})"

    def operand(self, expr: Expr) -> str:
        """In brackets, if the words after it might be taken for a part of it."""
        is_open = isinstance(expr, logic.Arithmetic | logic.Conditional | logic.Join | logic.Negate)
        is_open |= argument_of(Builtin.ABS, expr) is not None
        return f"({self.phrase(expr)})" if is_open else self.phrase(expr)

    @remembered
    def described(self, expr: Expr) -> str:
        """What it is, and not what it came to."""
        match expr:
            case logic.Literal():
                return self._literal(expr)
            case logic.LocalName():
                return self.names.get(expr.number) or self.written(
                    expr.span.text if expr.span.text[2:] else "", expr.type
                )
            case logic.Status():
                return _FACTS[expr.fact]
            case logic.ListOf():
                return listed([*map(self.operand, expr.items)]) or "nothing"
            case logic.Range():
                low, high = map(self.operand, expr.operands)
                return f"the {plural(self.item_noun(expr))} from {low} to {high}"
            case logic.Join():
                return " followed by ".join(map(self.operand, expr.lists))
            case logic.Comprehension(element=logic.LocalName(number=n), clauses=[clause]) if (
                n == clause.name.number
            ):
                return f"the {self.some(clause, many=True)}"
            case logic.Comprehension():
                return self._for_each(expr.element, expr.clauses)
            case logic.Leaders():
                return self._leaders(expr)
            case logic.Conditional():
                then, otherwise = self.operand(expr.then), self.phrase(expr.otherwise)
                return f"{then} if {self.claim(expr.condition)}, otherwise {otherwise}"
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
                return f"the {self.column(expr)} of {self.operand(holder)}"
            case logic.StateOf():
                thing = self.belonging(
                    expr.holder, self.words.label(self.game.parts.variables[expr.variable].name)
                )
                return f"{thing} for {self.operand(expr.key)}" if expr.key else thing
            case logic.ForSeat():
                return self._for_seat(expr)
            case logic.TokensOf():
                where = {BOX: "in", GAME: "in", SPACE: "on", CARD: "on"}.get(expr.holder.type, "held by")
                return f"the number of {self.token_nouns(expr.tokens)[1]} {where} {self.holder(expr.holder)}"
            case logic.Held():
                things = self.game.parts.pawns if expr.type == PAWN else self.game.parts.piles
                label = self.words.label(things[expr.first].name)
                is_first = expr.type == PAWN and self.game.parts.pawns[expr.first].ordinal > 0
                return self.belonging(
                    expr.holder, "first " * is_first + "cards " * (label == OUT_OF_THE_GAME) + label
                )
            case logic.UseDefine(define=number) if (define := self.game.defines[number]).is_built_in:
                return _TABLE_WORDS[define.name].format(pawns=plural(self.noun(PAWN)))
            case logic.UseDefine(arguments=arguments):
                if len(arguments) == 1:
                    return self.belonging(arguments[0], self.term(expr))
                return f"the {self.term(expr)}" + f" for {listed([*map(self.operand, arguments)])}" * bool(
                    arguments
                )
            case logic.Apply():
                return self._applied(expr)
            case logic.Old():
                if self.is_measured(expr.operand):
                    return "what it was before"
                earlier = self.operand(expr.operand)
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

    def is_measured(self, expr: Expr) -> bool:
        plain = evolve(self, values={}, measured=None)
        return self.measured is not None and plain.described(expr) == plain.described(self.measured)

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
        name = self.game.defines[use.define].name.removeprefix("shown ").removesuffix("_of")
        return f'"{spaced(name)}"'

    def setting(self, expr: Expr) -> str:
        """What it is called, if it is a setting."""
        name = expr.span.text.lower()
        if name not in self.game.parts.settings or not isinstance(expr, logic.Literal):
            return ""
        is_noun = not re.search(r"(ed|_from|_to|_at|_by)$", name) and expr.type != YESNO
        return f"the {spaced(name)}" if is_noun else f'the setting "{spaced(name)}"'

    def setting_note(self, expr: Expr) -> str:
        return f" ({name})" if (name := self.setting(expr)) else ""

    def each(self, clause: Clause) -> tuple[str, Self]:
        """As in "card in your hand whose suit is hearts", and the wording in which that card has a name."""
        name, letter = self.each_one(self.item_noun(clause.source))
        return self.some(clause, letter=letter), self.naming(clause.name.number, name)

    def some(self, clause: Clause, *, many: bool = False, letter: str = "") -> str:
        """The same words, for items that are not spoken of again."""
        noun, narrowed = self.item_noun(clause.source), ""
        if clause.condition:
            name, own_letter = self.each_one(noun)
            narrowed = " " + relative(
                name, self.naming(clause.name.number, name).claim(clause.condition), noun, many=many
            )
            letter = own_letter if name in narrowed else letter
        return (plural(noun) if many else noun) + letter + self._among(clause.source) + narrowed

    def each_of(self, clauses: Sequence[Clause], word: str) -> tuple[str, Self]:
        texts, inner = [], self
        for clause in clauses:
            text, inner = inner.each(clause)
            texts.append(f"{word} {text}")
        return f"for {' and '.join(texts)}", inner

    def _among(self, source: Expr) -> str:
        if pile := argument_of(Builtin.CARDS_IN, source):
            return f" in {self.operand(pile)}"
        if owner := argument_of(Builtin.PAWNS_OF, source):
            return " of yours" if self.operand(owner) == YOU else f" of {self.operand(owner)}"
        whole, nouns = self.described(source), f"the {plural(self.item_noun(source))}"
        is_narrowed = isinstance(source, logic.Range | logic.Literal) and whole.startswith(f"{nouns} ")
        return (
            whole.removeprefix(nouns) if whole == nouns or is_narrowed else f" among {self.operand(source)}"
        )

    def _for_each(self, element: Expr, clauses: Sequence[Clause]) -> str:
        lead, inner = self.each_of(clauses, "each")
        if logic.is_local(element, clauses[-1].name.number) and len(clauses) == 2:
            lead, inner = self.each_of(clauses[:1], "each")
            return f"the {inner.some(clauses[1], many=True)} ({lead})"
        if len(clauses) == 1 and is_used_once(clauses[0], element) and element.type != YESNO:
            return self.naming(clauses[0].name.number, lead.removeprefix("for ")).operand(element)
        return f"({inner.phrase(element)}, {lead})"

    def _leaders(self, expr: logic.Leaders) -> str:
        first, *others = expr.clauses
        _, inner = self.each(first)
        lead, inner = inner.each_of(others, "some")
        score, is_lowest = (
            (expr.score.operand, True) if isinstance(expr.score, logic.Negate) else (expr.score, False)
        )
        if (stock := inner.stock(score)) and stock.subject != "there":
            best = Assertion(stock.subject, "have", f"the {'fewest' if is_lowest else 'most'} {stock.many}")
        else:
            best = Assertion(inner.operand(score), "be", "lowest" if is_lowest else "highest")
        which = relative(inner.names[first.name.number], best, self.item_noun(first.source), many=True)
        return (
            f"the {self.some(first, many=True)}{', and of those the ones' * bool(first.condition)} {which}"
            + f", {lead}" * bool(others)
        )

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

    def column(self, expr: logic.ColumnOf | logic.FaceOf) -> str:
        """A label is what is printed, and need not be a noun. So it stands in quotation marks before one."""
        printed = re.sub(r"\s*[+-]?\{n\}", "", self.words.column_look(expr.column).label).strip()
        if expr.column in (expr.type.name, "face") or (expr.type == NUMBER and not printed):
            return printed or spaced(expr.column)
        noun = self.noun(expr.type.innermost)
        return f'"{printed or spaced(expr.column)}" {plural(noun) if expr.type.item else noun}'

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

    def stock(self, expr: Expr) -> Stock | None:
        if isinstance(expr, logic.TokensOf):
            return Stock(self.holder(expr.holder), "have", *self.token_nouns(expr.tokens))
        if pile := argument_of(Builtin.PILE_SIZE, expr):
            noun = self.item_noun(pile)
            return Stock(
                self.operand(pile), "have", noun + self._of_set(pile), plural(noun) + self._of_set(pile)
            )
        many = self._counted(expr)
        return Stock("there", "be", self._counted(expr, many=False), many) if many else None

    def _of_set(self, pile: Expr) -> str:
        """The box has a pile for each set of cards."""
        sets = self.game.parts.card_sets.values()
        boxed = (cards.name for cards in sets if isinstance(pile, logic.Literal) and cards.box == pile.value)
        return next((f" of the {self.words.label(name)}" for name in boxed), "") if len(sets) > 1 else ""

    def _counted(self, expr: Expr, *, many: bool = True) -> str:
        """What a `size` or a `count` counts, as in "dice in the tray whose number is 6". Else nothing."""
        match expr:
            case logic.Apply(
                function=Builtin.SUM, arguments=[logic.Comprehension(clauses=[clause]) as each]
            ) if each.element.type == YESNO:
                tests = (clause.condition, each.element) if clause.condition else (each.element,)
                return self.some(evolve(clause, condition=logic.And(YESNO, each.span, tests)), many=many)
            case logic.Apply(function=Builtin.LENGTH, arguments=[logic.Comprehension(clauses=[clause])]):
                return self.some(clause, many=many)
            case logic.Apply(function=Builtin.LENGTH, arguments=[logic.Literal(value=[_, *_]) as items]) if (
                many and items.type.item == CARD
            ):
                return self.described(items).removeprefix("the ")
            case logic.Apply(function=Builtin.LENGTH | Builtin.PILE_SIZE, arguments=[items]):
                noun = self.item_noun(items)
                where = (
                    f"{self._of_set(items)} in {self.operand(items)}"
                    if items.type == PILE
                    else self._among(items)
                )
                return (plural(noun) if many else noun) + where
        return ""

    def _applied(self, expr: logic.Apply) -> str:
        first = expr.arguments[0]
        if things := self._counted(expr):
            return f"the number of {things}"
        match expr.function, expr.arguments:
            case Builtin.PLAYER_IN_SEAT, [logic.Literal(value=seat)] if not self.setting_note(first):
                return self.words.player(seat - 1)
            case Builtin.ITEM, [_, logic.Literal(value=place)] if place > 0:
                return f"the {ordinal(place)} {self.item_noun(first)}{self._among(first)}"
            case Builtin.FIRST | Builtin.LAST | Builtin.RANDOM, _ if not (
                among := self._among(first)
            ).startswith(" among"):
                one = self.item_noun(first) + among
                is_random = expr.function is Builtin.RANDOM
                return f"a random {one}" if is_random else f"the {expr.function.name.lower()} {one}"
            case Builtin.MAX | Builtin.MIN, [logic.ListOf(items=[_, _])]:
                return f"the {'higher' if expr.function is Builtin.MAX else 'lower'} of {self.phrase(first)}"
            case Builtin.SUM, [logic.Comprehension(element=test, clauses=clauses)] if test.type == YESNO:
                lead, inner = self.each_of(clauses, "each")
                return f"the number of cases where {inner.claim(test)} (counting {lead})"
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
    if not isinstance(condition, Assertion):
        parts = [relative(name, part, noun, many=many) for part in condition.parts]
        is_plain = not condition.lead and all(isinstance(part, Assertion) for part in condition.parts)
        if is_plain and not any(part.startswith("where") for part in parts):
            return f" {condition.joiner} ".join(parts)
        return f"(where {condition})"
    if condition.subject == name:
        pronoun = "who" if noun in ("player", "winner") else "that"
        return f"{pronoun} {evolve(condition, subject=plural(noun) if many else noun).predicate}"
    if condition.verb == "have done" and condition.rest.endswith(name) and name not in condition.subject:
        return f"that {str(condition).removesuffix(name).rstrip()}"
    owned = re.fullmatch(
        rf"{re.escape(name)}'s (.+)|the ((?:(?! of ).)+) of {re.escape(name)}", condition.subject
    )
    return f"whose {owned[1] or owned[2]} {condition.predicate}" if owned else f"where {condition}"
