"""Says why a condition of a law or an example failed, and puts a fault's quotations of code into words."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from rulekit.base.spans import Span
from rulekit.core.lowering.probes import telling_parts
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Expr, expressions_in
from rulekit.model.types import NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type
from rulekit.view.english.conditions import turned
from rulekit.view.english.grammar import Assertion, Compound, Sentence, indented_lines, sentence
from rulekit.view.english.rules import in_event, terms_in_words
from rulekit.view.english.simplify import simplified
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import Wording, counted, listed, spaced

Values = Sequence[tuple[str, str]]
_PARTS_FAILED = {
    "or": "one of these should be so, but none is",
    "exactly when": "these should go together, but only one is so",
}


def what_is_wrong(game: Game, line: Span | None, values: Values) -> str:
    """`line` is the condition that failed, and `values` came with it, by the text of each part."""
    condition = next((part for part in _expressions(game) if part.span == line and part.type == YESNO), None)
    if condition is None:
        return "What is expected here is not so." if line else ""
    teller = StatementTeller(Wording(game), values=_by_place(game, condition, dict(values)))
    return _paragraph([*_failed(teller, simplified(game, condition)), *terms_in_words(teller)])


def never_true(game: Game, line: Span, games: int) -> str:
    """`line` is the condition of a `sometimes`."""
    condition = next(found for law in game.laws for found in law.sometimes if found.span == line)
    teller = StatementTeller(Wording(game))
    claim = teller.claim(simplified(game, condition))
    return _paragraph(
        [sentence(f"in {counted(games, 'game')}, it was never true that {claim}"), *terms_in_words(teller)]
    )


def case_in_words(game: Game, place: Span, *, holds: bool = True) -> str:
    """The condition at that place, or the one that leads into the `if` or the `else` there."""
    teller = StatementTeller(Wording(game))
    for _, reaction in game.reactions():
        tests = [found for found in logic.statements_in(reaction.body) if isinstance(found, logic.IfElse)]
        cases = [(test.condition, True) for test in tests if test.span == place and holds]
        cases += [(t.condition, False) for t in tests if t.orelse and t.orelse[0].span == place and not holds]
        parts = [*expressions_in(reaction.body), *(reaction.guard.walk() if reaction.guard else ())]
        cases += [(part, holds) for part in parts if (part.span, part.type) == (place, YESNO)]
        for condition, is_so in cases:
            return str(in_event(teller, reaction, "the player").claim(simplified(game, condition), is_so))
    found = (part for part in _expressions(game) if (part.span, part.type) == (place, YESNO))
    return next((str(teller.claim(simplified(game, part), holds)) for part in found), "this is so")


def owner_in_words(game: Game, owner: str) -> str:
    """From "rule deal" to its sentence."""
    sort, _, name = owner.partition(" ")
    sentences = {"rule": {rule.name: rule.sentence for rule in game.rules}, "law": game.law_sentences}
    return f'the {sort} "{sentences.get(sort, {}).get(name) or spaced(name)}"' if name else owner


def without_code(game: Game, problem: str, owner: str = "") -> str:
    """A fault quotes a name, a pile or an expression in backticks. `owner` is whose logic was running."""
    words = Wording(game)

    def in_words(quoted: re.Match[str]) -> str:
        parts: Iterator[Expr] = (part for part in _expressions(game) if isinstance(part, logic.Present))
        if found := next((part for part in parts if part.span.headline == quoted[1]), None):
            return StatementTeller(words).phrase(simplified(game, found))
        # A bare word may be a keyword, or the name of something else.
        parts = (part for part in _expressions(game) if not quoted[1].isidentifier() and part.type != PILE)
        if found := next((part for part in parts if part.span.headline == quoted[1]), None):
            teller = StatementTeller(words)
            return f'"{(teller.claim if found.type == YESNO else teller.phrase)(simplified(game, found))}"'
        piles = (words.pile(at) for at in range(len(game.parts.piles)) if words.key(PILE, at) == quoted[1])
        return next(piles, f'"{spaced(quoted[1])}"')

    def circle(found: re.Match[str]) -> str:
        first, *others = dict.fromkeys(found[2].split(" -> "))
        rules = listed([owner_in_words(game, f"rule {name}") for name in (first, *others)])
        what = f"Rules set each other off: {rules} They do so" if others else "A rule sets itself off"
        return f"{what} again and again, past the limit of {found[1]} times."

    told = re.sub(r"`([^`]+)`", in_words, problem)
    told = re.sub(
        r"Events are nested deeper .* of ([\d,]+)\. These rules set each other off: (.*)\.", circle, told
    )
    told = re.sub(r"(^|: )the ", r"\1The ", told).replace(" is none here,", " does not exist here,")
    where = f" That happens in {owner_in_words(game, owner)}" if owner else ""
    return told + where + "." * bool(where and not re.search(r'[.!?]"$', where))


def _expressions(game: Game) -> Iterator[Expr]:
    for law in game.laws:
        yield from law.expressions()
    yield from (part for example in game.examples for part in expressions_in(example.steps))
    yield from (part for rule in game.rules for part in rule.expressions())
    yield from (part for bot in game.bots for part in bot.expressions())
    yield from (part for define in game.defines for part in define.body.walk())


def _by_place(game: Game, condition: Expr, values: dict[str, str]) -> dict[tuple[Span, Type], str]:
    parts = list(condition.walk())
    loops = (part for part in parts if isinstance(part, logic.Comprehension | logic.Leaders))
    bound = {clause.name.number for loop in loops for clause in loop.clauses}
    named = [part for part in parts if isinstance(part, logic.LocalName) and part.number not in bound]
    pawns = {Wording(game).pawn(pawn) for pawn in range(len(game.parts.pawns))}
    found = {}
    for part in [*telling_parts(condition), *named]:
        value = values.get(" ".join(part.span.text.split()))
        # A pawn and its space are written alike, and only one of them has been kept.
        if value is not None and (part.type not in (PAWN, SPACE) or (value in pawns) == (part.type == PAWN)):
            found[part.span, part.type] = value
    return found


def _paragraph(sentences: Sequence[Sentence]) -> str:
    return " ".join(line.strip() for line in indented_lines(sentences))


def _failed(teller: StatementTeller, condition: Expr, holds: bool = True) -> list[Sentence]:
    """How the condition is not as `holds` says."""
    if isinstance(condition, logic.Not):
        return _failed(teller, condition.operand, not holds)
    if told := _measured(teller, condition, holds):
        return [sentence(told)]
    wanted = teller.claim(condition, holds)
    if isinstance(wanted, Compound) and wanted.joiner in _PARTS_FAILED and not wanted.lead:
        return [sentence(f"{_PARTS_FAILED[wanted.joiner]}: {'; '.join(map(str, wanted.parts))}")]
    if not isinstance(wanted, Assertion):
        return [sentence(f"this should be so, but is not: {wanted}")]
    now = teller.claim(condition, not holds)
    if wanted.verb in ("be", "have done") and now == evolve(wanted, holds=not wanted.holds):
        return [sentence(f"{now}, but {_should(evolve(wanted, rest=''))}")]
    return [sentence(str(now)), sentence("that should not be so")]


def _measured(teller: StatementTeller, condition: Expr, holds: bool) -> str:
    """As in "Player 1 has 3 coins, but should have at least 4", if the value is known."""
    source = ""
    if isinstance(condition, logic.Compare):
        condition = turned(condition)
        subject, target = condition.left, condition.right
        teller = evolve(teller, measured=subject)
        if (number := _number(teller, target)) is not None and not isinstance(target, logic.Literal):
            source = f": that is {teller.described(target)}"
            condition = evolve(condition, right=logic.Literal(NUMBER, target.span, number))
    elif isinstance(condition, logic.InList | logic.InRange) and condition.item.type != PLAYER:
        subject = condition.item
        teller = evolve(teller, measured=subject)
    else:
        return ""
    value, wanted = teller.values.get((subject.span, subject.type)), teller.claim(condition, holds)
    if value is None or subject.type == YESNO or not isinstance(wanted, Assertion):
        return ""
    if value in ("none", "nothing"):
        value = "nobody" if subject.type.innermost == PLAYER else "nothing"
    is_equality = isinstance(condition, logic.Compare) and wanted.holds and wanted.verb == "be"
    if is_equality and isinstance(subject, logic.ColumnOf) and subject.type == subject.row.type == SPACE:
        printed = teller.words.column_look(subject.column).label
        if value == "nothing" and "{n}" in printed:
            space, needed = teller.operand(subject.row), printed.replace("{n}", wanted.rest)
            return f'this would be right only if {space} said "{needed}", and it does not'
    now = teller.is_value(subject, value)
    if (stock := teller.stock(subject)) and stock.subject == wanted.subject:
        now = Assertion(stock.subject, stock.verb, f"{value} {stock.one if value == '1' else stock.many}")
        if stock.verb == "be" and not wanted.rest.startswith("no "):
            wanted = evolve(
                wanted, rest=wanted.rest.removesuffix(stock.many).removesuffix(stock.one).rstrip()
            )
    if now.subject != wanted.subject:
        return ""
    if not wanted.holds and now.rest == wanted.rest:
        return f"{now}, but {_should(evolve(wanted, rest=''))}{source}"
    return f"{now}, but {_should(wanted)}{source}"


def _number(teller: StatementTeller, expr: Expr) -> int | None:
    digits = teller.values.get((expr.span, expr.type), "").replace(",", "")
    return int(digits) if expr.type == NUMBER and digits.lstrip("-").isdigit() else None


def _should(wanted: Assertion) -> str:
    words = [
        "there" * (wanted.subject == "there"),
        "should",
        "not" * (not wanted.holds),
        wanted.verb.removesuffix(" done"),
        re.sub(r"^\(([^()]*)\)$", r"\1", wanted.rest),
    ]
    return " ".join(filter(None, words))
