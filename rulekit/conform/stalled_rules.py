"""Finds what a game that does not end is waiting for: a condition that no longer holds, and what it lacks."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from rulekit.engine.holdings import holdings
from rulekit.engine.machine import Machine
from rulekit.engine.state import Position
from rulekit.model import logic
from rulekit.model.game import Reaction
from rulekit.model.logic import Expr, statements_in
from rulekit.model.types import NUMBER, PLAYER, YESNO
from rulekit.view.english.conditions import turned
from rulekit.view.english.grammar import indented_lines, with_condition
from rulekit.view.english.rules import in_event, terms_in_words
from rulekit.view.english.simplify import simplified
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import Wording, capitalised, listed

_LATE = "after any turn of the game's second half"


def stalled_rules(
    machine: Machine, late: Sequence[Position], late_hits: Sequence[int], needed: Collection[int]
) -> Iterator[str]:
    """The rules that keep coming up and never go one way, and the endings that never come up.

    `late` and `late_hits` are of the game's second half. `needed` are the points that finished games reach.
    """
    points = list(zip(machine.program.points, late_hits, strict=True))
    firing = {point.owner for point, hits in points if point.kind == "rule" and hits}
    missed = [points[number][0] for number in sorted(needed, reverse=True) if not late_hits[number]]
    stuck = {point.owner: point.span for point in missed if point.kind == "then"}
    for rule in machine.game.rules:
        if rule.name in firing and rule.name in stuck:
            yield f'This rule still comes up: "{rule.sentence}"'
            for reaction in rule.reactions:
                for test in statements_in(reaction.body):
                    if isinstance(test, logic.IfElse) and test.span == stuck[rule.name]:
                        yield from _never_so(machine, late, reaction, test)
        elif rule.name not in firing and any(
            isinstance(s, logic.Win | logic.Finish) for s in rule.statements()
        ):
            yield f'This rule would end the game, and never comes up: "{rule.sentence}"'
            for reaction in rule.reactions:
                yield from _lacks(machine, late, reaction.guard) if reaction.guard else ()


def _traced(test: logic.IfElse, reaction: Reaction) -> Expr:
    """Its condition or, if that only reads what the line before it has noted, what was noted."""
    blocks = [
        reaction.body,
        *(block for found in statements_in(reaction.body) for block in found.blocks.values()),
    ]
    for before, after in (pair for block in blocks for pair in pairwise(block)):
        if after is test and isinstance(before, logic.SetTo | logic.Let) and before.value.type == YESNO:
            if isinstance(before, logic.Let) and logic.is_local(test.condition, before.local):
                return before.value
            if isinstance(before, logic.SetTo) and before.target.span.text == test.condition.span.text:
                return before.value
    return test.condition


def _never_so(
    machine: Machine, late: Sequence[Position], reaction: Reaction, test: logic.IfElse
) -> Iterator[str]:
    condition = _traced(test, reaction)
    # Further in, the condition may hold and not be asked.
    lead = (
        "but it is then never true that" if test in reaction.body else "but it never gets to the part where"
    )
    teller = in_event(StatementTeller(Wording.of(machine)), reaction, player="the player")
    told = with_condition(lead, teller.claim(simplified(machine.game, condition)))
    yield from (f"  {line}" for line in indented_lines([*told, *terms_in_words(teller)]))
    yield from _lacks(machine, late, condition)


def _lacks(machine: Machine, late: Sequence[Position], condition: Expr) -> Iterator[str]:
    """For each amount that the condition asks of a player, and that nobody had after any late turn."""
    for part in _demands(simplified(machine.game, condition)):
        match turned(part) if isinstance(part, logic.Compare) else part:
            case logic.Compare(
                sign=">=" | ">" | "==" as sign, left=have, right=logic.Literal() | logic.ForSeat() as asked
            ):
                least = asked.value if isinstance(asked, logic.Literal) else min(asked.values)
                if (
                    have.type == NUMBER
                    and least is not None
                    and (lack := _lack(machine, late, have, least + (sign == ">")))
                ):
                    yield f"  {capitalised(lack)}."


def _demands(condition: Expr) -> Iterator[Expr]:
    match condition:
        case logic.And():
            yield from (demand for part in condition.parts for demand in _demands(part))
        case logic.Apply(function=logic.Builtin.ANY, arguments=[logic.Comprehension(element=element)]):
            yield from _demands(element)
        case _:
            yield condition


def _lack(machine: Machine, late: Sequence[Position], have: Expr, least: int) -> str:
    match have:
        case logic.TokensOf() if have.holder.type == PLAYER:
            return _too_few_tokens(machine, late, have.tokens, least)
        case logic.StateOf(key=None) if not have.optional:
            variable = machine.game.parts.variables[have.variable]
            cells = [held for held in holdings(machine.game, machine.players) if held.variable is variable]
            most = max((held.value_in(position) for held in cells for position in late), default=least)
            if most < least:
                label = Wording.of(machine).label(variable.name)
                return f'"{label}" has to reach {least:,}, but {_LATE} it is never above {most:,}'
    return ""


def _too_few_tokens(machine: Machine, late: Sequence[Position], name: str, least: int) -> str:
    tokens = machine.game.parts.tokens
    counts = {tuple(position.tokens[list(tokens).index(name)]) for position in late}
    most = max(count[seat] for count in counts for seat in machine.seats)
    if most >= least:
        return ""
    amount, supply = Wording.of(machine).tokens(name, least), tokens[name].count_for(machine.players)
    if supply < least:
        return f"nobody can gather {amount}, because the game has only {supply:,}"
    (*held, in_box), *other_counts = counts
    if not (other_counts or in_box):
        each = listed([f"{count:,}" for count in held])
        return f"nobody can gather {amount}, because the box is empty and each player holds fewer: {each}"
    return f"nobody gathers {amount}: {_LATE} nobody has more than {most:,}"
