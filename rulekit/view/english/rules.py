"""Tells whole rules and laws: each trigger with its block, and then the terms that they use."""

from collections.abc import Iterator

from rulekit.model import logic
from rulekit.model.game import Game, Law, Reaction, Rule, Slot
from rulekit.model.logic import Expr
from rulekit.model.types import NUMBER, PLAYER, YESNO
from rulekit.view.english.grammar import YOU, Assertion, Sentence, sentence, with_condition
from rulekit.view.english.names import introduced
from rulekit.view.english.phrases import relative
from rulekit.view.english.simplify import simplified
from rulekit.view.english.statements import StatementTeller, event_in_words
from rulekit.view.wording import Wording

_TIMINGS = {
    "when": "when {}",
    "before": "first of all when {}",
    "instead": "in place of the usual rules, when {}",
    "after": "after {}",
}


def rule_in_words(game: Game, rule: Rule) -> list[Sentence]:
    """Empty for a rule that has no logic."""
    teller = StatementTeller(Wording(game))
    return [
        *(line for reaction in rule.reactions for line in _reaction(teller, reaction)),
        *terms_in_words(teller),
    ]


def law_in_words(game: Game, law: Law) -> list[Sentence]:
    teller, told = StatementTeller(Wording(game)), []
    for lead, conditions in (("at all times,", law.always), ("at some time in some game,", law.sometimes)):
        for condition in conditions:
            told += with_condition(lead, teller.claim(simplified(game, condition)))
    for reaction in law.reactions:
        told += _reaction(teller, reaction)
    return [*told, *terms_in_words(teller)]


def in_event(teller: StatementTeller, reaction: Reaction, player: str = YOU) -> StatementTeller:
    """With names for the event's slots."""
    for number, slot in enumerate(teller.game.events[reaction.event].slots):
        is_player = (slot.name, slot.type) == ("player", PLAYER)
        teller = teller.naming(number, player if is_player else teller.written(slot.name, slot.type))
    return teller


def _reaction(teller: StatementTeller, reaction: Reaction) -> list[Sentence]:
    event, teller = teller.game.events[reaction.event], in_event(teller, reaction)
    slots = [introduced(teller.names[n]) for n in range(sum(isinstance(part, Slot) for part in event.phrase))]
    guard = simplified(teller.game, reaction.guard) if reaction.guard else None
    tests = []
    for test in guard.parts if isinstance(guard, logic.And) else [guard] if guard else []:
        match test:
            case logic.Compare(sign="==", left=logic.LocalName(number=n), right=constant) if (
                _is_constant(constant)
                and n < len(slots)
                and slots[n] != YOU
                and slots[n] == introduced(teller.names[n]) != teller.names[n]
            ):
                slots[n] = teller.phrase(constant)
                teller = teller.naming(n, slots[n])
            case _:
                tests.append(test)
    condition = teller.claim(logic.And(YESNO, reaction.span, tuple(tests))) if tests else None
    if isinstance(condition, Assertion) and len(slots) > 1 and isinstance(event.phrase[-1], Slot):
        last = len(slots) - 1
        narrowed = relative(teller.names[last], condition, teller.noun(event.slots[last].type))
        if slots[last] != teller.names[last] and not narrowed.startswith("where"):
            slots[last], condition = f"{slots[last]} {narrowed}", None
    trigger, body = (
        _TIMINGS[reaction.timing].format(event_in_words(event, slots)),
        teller.block(reaction.body),
    )
    return with_condition(f"{trigger}, if", condition, body) if condition else [sentence(trigger, body)]


def _is_constant(expr: Expr) -> bool:
    return all(isinstance(part, logic.Literal | logic.Held) for part in expr.walk())


def terms_in_words(teller: StatementTeller) -> Iterator[Sentence]:
    """Explains each define that has been called by its name. Doing so may bring up more."""
    game = teller.game
    for number in teller.terms:
        define, inner = game.defines[number], StatementTeller(teller.words, terms=teller.terms)
        body = simplified(game, define.body)
        uses = {part.number: part for part in define.body.walk() if isinstance(part, logic.LocalName)}
        arguments = tuple(
            uses.get(local) or logic.LocalName(NUMBER, body.span, local) for local in define.parameters
        )
        for argument in arguments:
            name = inner.definite(argument.type) if argument.number in uses else "the thing"
            inner = inner.naming(argument.number, inner.unused(name))
        heading = StatementTeller(teller.words, {n: introduced(name) for n, name in inner.names.items()})
        use = logic.UseDefine(body.type, body.span, number, arguments)
        if body.type == YESNO:
            yield from with_condition(f"here, {heading.claim(use)} if", inner.claim(body))
        elif isinstance(body, logic.Conditional):
            yield sentence(
                f"here, {heading.phrase(use)} is the first of these that applies", _cases(inner, body)
            )
        else:
            yield sentence(f"here, {heading.phrase(use)} means {inner.phrase(body)}")


def _cases(teller: StatementTeller, expr: Expr) -> Iterator[Sentence]:
    while isinstance(expr, logic.Conditional):
        yield sentence(f"if {teller.claim(expr.condition)}: {teller.phrase(expr.then)}")
        expr = expr.otherwise
    yield sentence(f"otherwise: {teller.phrase(expr)}")
