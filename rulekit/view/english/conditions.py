"""Tells a condition as a clause. A `not` is pushed inward, until it changes a verb or a comparison."""

import re

from attrs import evolve

from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, Fact, argument_of
from rulekit.model.types import CARD, GAME, NUMBER, PLAYER, SPACE, YESNO
from rulekit.view.english.grammar import Assertion, Compound, Proposition, led_by
from rulekit.view.english.names import remembered
from rulekit.view.english.phrases import PhraseTeller, is_used_once
from rulekit.view.wording import indefinite, listed

OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_HOW_MUCH = {"==": "", "!=": "", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
_HOW_MANY = _HOW_MUCH | {"==": "exactly ", "!=": "exactly ", "<": "fewer than "}
_HOW_HIGH = _HOW_MUCH | {
    "<": "lower than ",
    "<=": "no higher than ",
    ">": "higher than ",
    ">=": "no lower than ",
}
_THAN_BEFORE = {"==": "the same as before", "!=": "the same as before", "<": "lower than before"}
_THAN_BEFORE |= {"<=": "no higher than before", ">": "higher than before", ">=": "no lower than before"}
_AS_MANY = {"==": "as many {} as", "!=": "as many {} as", "<": "fewer {} than", ">": "more {} than"}
_AS_MANY |= {"<=": "no more {} than", ">=": "at least as many {} as"}
# The comparisons of a count that come to "none" (True) or "some".
_NONE_OR_SOME = {
    ("==", 0): True,
    ("<=", 0): True,
    ("<", 1): True,
    ("!=", 0): False,
    (">", 0): False,
    (">=", 1): False,
}
_OF_A_PLAYER = {
    Builtin.FINISHED: ("have done", "finished"),
    Builtin.MISSING_TURN: ("be", "due to miss a turn"),
    Builtin.SITTING_OUT: ("be", "due to sit out a race"),
}
_PARTICIPLE = re.compile(r"(\w+ed|paid|laid|made|won|lost|had|met|seen|taken|drawn|found|bought|sold)\b")


def turned(test: logic.Compare) -> logic.Compare:
    """With what is spoken of on the left, and what it is measured against on the right."""
    if isinstance(test.left, logic.Literal | logic.Old) and not isinstance(
        test.right, logic.Literal | logic.Old
    ):
        return evolve(test, sign=_MIRRORED[test.sign], left=test.right, right=test.left)
    return test


def marked(subject: str, label: str, key: str, *, is_player: bool, holds: bool) -> Assertion:
    """Of yes/no state. With an object, "filled" is something done. Alone, "cursed" may be suffered."""
    if is_player and _PARTICIPLE.match(label) and (key or " " in label):
        return Assertion(subject, "have done", f"{label} {key}".rstrip(), holds)
    return Assertion(subject, "be", f'marked "{label}"' + f" for {key}" * bool(key), holds)


class ConditionTeller(PhraseTeller):
    @remembered
    def claim(self, expr: Expr, holds: bool = True) -> Proposition:
        """That it is so or, unless it `holds`, that it is not."""
        match expr:
            case logic.Not():
                return self.claim(expr.operand, not holds)
            case logic.And() | logic.Or():
                joiner = "and" if isinstance(expr, logic.And) == holds else "or"
                return _joined(joiner, [self.claim(part, holds) for part in expr.parts])
            # The test is told twice, so one that holds another `if` is left to the last line.
            case logic.Conditional(condition=test) if not any(
                isinstance(p, logic.Conditional) for p in test.walk()
            ):
                ways = ((True, expr.then), (False, expr.otherwise))
                return _joined(
                    "or",
                    [_joined("and", [self.claim(test, way), self.claim(then, holds)]) for way, then in ways],
                )
            case logic.Compare():
                test = turned(expr)
                return self.compared(test.left, test.sign if holds else OPPOSITE[test.sign], test.right)
            case logic.InList():
                return self._in_list(expr.item, expr.items, holds)
            case logic.InRange(low=low, high=high):
                return self.is_value(
                    expr.item, f"between {self.operand(low)} and {self.operand(high)} inclusive", holds
                )
            case logic.InPile():
                return Assertion(self.operand(expr.card), "be", f"in {self.operand(expr.pile)}", holds)
            case logic.Old():
                return led_by("before that", self.claim(expr.operand, holds))
            case logic.Status():
                return Assertion("the game", "be", "over", holds)
            case logic.Literal() if self.setting(expr):
                return Assertion(
                    f"{self.setting(expr)} (now {'on' if expr.value else 'off'})",
                    "be",
                    "on" if holds else "off",
                )
            case logic.Literal():
                return Assertion("this", "be", "always so" if bool(expr.value) == holds else "never so")
            case logic.LocalName():
                return Assertion(self.described(expr), "be", "so", holds)
            case logic.StateOf():
                return self._marked(expr, holds)
            case logic.ColumnOf(row=row) | logic.FaceOf(card=row):
                label = f'"{self.words.label(expr.column)}"'
                return Assertion(
                    self.operand(row), "show" if row.type in (CARD, SPACE) else "be", label, holds
                )
            case logic.UseDefine(arguments=arguments):
                about = f" for {listed([*map(self.operand, arguments)])}" * bool(arguments)
                return Assertion(f"the test {self.term(expr)}{about}", "be", "met", holds)
            case logic.Apply(function=Builtin.ANY | Builtin.ALL, arguments=[items]):
                return self._quantified(items, (expr.function is Builtin.ALL) == holds, holds)
            case logic.Apply(function=function, arguments=[player]) if function in _OF_A_PLAYER:
                return Assertion(self.operand(player), *_OF_A_PLAYER[function], holds)
        return Assertion(self.side(expr), "be", "yes" if holds else "no")

    def side(self, expr: Expr) -> str:
        """For a place where a verb ends any sum, so that only an `if` needs brackets."""
        return self.operand(expr) if isinstance(expr, logic.Conditional) else self.phrase(expr)

    def is_value(self, expr: Expr, value: str, holds: bool = True) -> Assertion:
        if pawn := argument_of(Builtin.SPACE_OF, expr):
            return Assertion(self.operand(pawn), "be", f"on {value}", holds)
        if isinstance(expr, logic.Literal) and (setting := self.setting(expr)):
            now = f" ({self.words.value(expr.type, expr.value)})" * (expr is not self.measured)
            return Assertion(setting + now, "be", value, holds)
        return Assertion(self.side(expr), "be", value, holds)

    def compared(self, left: Expr, sign: str, right: Expr) -> Proposition:
        holds, about = sign != "!=", evolve(self, measured=left)
        if isinstance(right, logic.Literal) and right.value == ():
            size = Builtin.PILE_SIZE if (pile := argument_of(Builtin.CARDS_IN, left)) else Builtin.LENGTH
            return self.compared(
                logic.Apply(NUMBER, left.span, size, (pile or left,)),
                sign,
                evolve(right, type=NUMBER, value=0),
            )
        if amount := self._amount(left, sign, right):
            return amount
        match left, right:
            case _, logic.Literal(value=None):
                return self._exists(left, not holds)
            case logic.Apply(function=Builtin.DISTANCE, arguments=[start, end]), logic.Literal(value=0) if (
                sign in (">", "<=")
            ):
                pawn = argument_of(Builtin.SPACE_OF, end)
                return Assertion(
                    self.operand(pawn or end), "be", f"beyond {self.operand(start)}", sign == ">"
                )
            case _ if left.type == YESNO and not (left.optional or right.optional):
                if isinstance(right, logic.Literal) and not self.setting(right):
                    return self.claim(left, bool(right.value) == holds)
                return Compound("exactly when", (self.claim(left), self.claim(right, holds)))
            case _, logic.Old(operand=earlier) if about.is_measured(earlier):
                return self.is_value(left, _THAN_BEFORE[sign], holds)
        degrees = _HOW_HIGH if left.type.is_kind else _HOW_MUCH
        return self.is_value(left, degrees[sign] + about.side(right), holds)

    def _exists(self, expr: Expr, holds: bool) -> Assertion:
        match expr:
            case logic.ColumnOf(row=holder):
                thing = self.column(expr)
            case logic.StateOf(holder=holder, key=None):
                thing = self.words.label(self.game.parts.variables[expr.variable].name)
            case _:
                return Assertion(self.side(expr), "exist", holds=holds)
        rest = indefinite(thing) if holds else f"no {thing}"
        return (
            Assertion("there", "be", rest)
            if holder.type == GAME
            else Assertion(self.operand(holder), "have", rest)
        )

    def _amount(self, left: Expr, sign: str, right: Expr) -> Assertion | None:
        """As in "you have fewer than 20 coins"."""
        if not (stock := self.stock(left)):
            return None
        subject, verb, holds = stock.subject, stock.verb, sign != "!="
        if isinstance(right, logic.Literal) and right.value is not None:
            number, note = right.value, self.setting_note(right)
            if not note and (sign, number) in _NONE_OR_SOME:
                is_none = _NONE_OR_SOME[sign, number]
                if argument_of(Builtin.PILE_SIZE, left) and subject != "the box":
                    return Assertion(subject, "be", "empty", is_none)
                return Assertion(
                    subject, verb, f"no {stock.many}" if is_none else f"at least one {stock.one}"
                )
            things = stock.one if number == 1 else stock.many
            amount = f"{number:,} {things}{note}" if verb == "have" else f"{number:,}{note} {things}"
            return Assertion(subject, verb, _HOW_MANY[sign] + amount, holds)
        other = self.stock(right)
        match right:
            case logic.Arithmetic(
                sign="+" | "-", left=logic.Old(operand=earlier), right=logic.Literal(value=gap)
            ) if self.stock(earlier) == stock and gap > 0 and (right.sign == "+" or sign in ("==", "!=")):
                things = f"{gap:,} {stock.one if gap == 1 else stock.many}{self.setting_note(right.right)}"
                return Assertion(
                    subject,
                    verb,
                    f"{_HOW_MANY[sign]}{things} {'more' if right.sign == '+' else 'fewer'} than before",
                    holds,
                )
        if isinstance(right, logic.Old) and self.stock(right.operand) == stock:
            return Assertion(subject, verb, f"{_AS_MANY[sign].format(stock.many)} before", holds)
        if other and verb == "have" and evolve(other, subject=subject) == stock:
            return Assertion(subject, verb, f"{_AS_MANY[sign].format(stock.many)} {other.subject}", holds)
        return None

    def _in_list(self, item: Expr, items: Expr, holds: bool) -> Assertion:
        if isinstance(items, logic.ListOf) and items.items:
            options = [*map(self.operand, items.items)]
            if holds or len(options) == 1:
                return self.is_value(item, listed(options, "or"), holds)
            return self.is_value(item, f"neither {' nor '.join(options)}")
        if isinstance(items, logic.Status) and items.fact is Fact.WINNERS:
            return Assertion(self.operand(item), "be", "among the winners", holds)
        return self.is_value(item, f"one of {self.operand(items)}", holds)

    def _marked(self, state: logic.StateOf, holds: bool) -> Assertion:
        label = self.words.label(self.game.parts.variables[state.variable].name)
        key = self.operand(state.key) if state.key else ""
        subject = "the game" if state.holder.type == GAME else self.operand(state.holder)
        return marked(subject, label, key, is_player=state.holder.type == PLAYER, holds=holds)

    def _quantified(self, items: Expr, is_every: bool, holds: bool) -> Proposition:
        """That every item, or some item, is as `holds` says."""
        if not isinstance(items, logic.Comprehension):
            which = "every one" if is_every else "at least one"
            return Assertion(f"{which} of {self.operand(items)}", "be", "yes" if holds else "no")
        clause, element = items.clauses[0], items.element
        lead, inner = self.each_of(items.clauses, "every" if is_every else "some")
        body = inner.claim(element, holds)
        if len(items.clauses) == 1 and isinstance(body, Assertion) and is_used_once(clause, element):
            name, each = inner.names[clause.name.number], lead.removeprefix("for ")
            is_subject = body.subject.endswith(name) or (
                body.subject.startswith(name) and each.count(" ") == 1
            )
            if (
                is_subject
                and "where" not in each
                and name not in each
                and not body.rest.startswith(("no ", "neither "))
            ):
                # "No card is red" is plainer than "every card is not red".
                if is_every and not body.holds:
                    each, body = "no" + each.removeprefix("every"), evolve(body, holds=True)
                return evolve(body, subject=body.subject.replace(name, each))
        return led_by(lead, body)


def _joined(joiner: str, parts: list[Proposition]) -> Proposition:
    flat: list[Proposition] = []
    for part in parts:
        flat += (
            part.parts if isinstance(part, Compound) and (part.joiner, part.lead) == (joiner, "") else [part]
        )
    return Compound(joiner, tuple(flat)) if flat[1:] else flat[0]
