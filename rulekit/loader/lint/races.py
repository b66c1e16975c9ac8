"""Finds natural wordings that do not do in a race what they seem to say."""

from collections.abc import Hashable, Iterable, Iterator

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT, events_raised_by
from rulekit.model.game import Game
from rulekit.model.logic import (
    Builtin,
    Effect,
    Expr,
    Fact,
    Stmt,
    argument_of,
    effect_of,
    is_local,
    statements_in,
)
from rulekit.model.types import PAWN, PILE

# What is read or changed, and the expression that says whose it is, if there is one.
Place = tuple[Hashable, Expr | None]

_FLAGS = {
    Builtin.MISSING_TURN: (logic.MissTurn, logic.MissNoTurn),
    Builtin.SITTING_OUT: (logic.SitOut, logic.SitIn),
    Builtin.FINISHED: (logic.Finish,),
}


def doubtful_races(game: Game) -> Iterator[Diagnostic]:
    races = [found for found in game.statements() if isinstance(found, logic.RaceFor)]
    yield from _missed_turns(game, races)
    for found in () if races else game.statements():
        if isinstance(found, logic.SitOut):
            fix = Fix(found.span, f"{found.player.span.text} misses a turn")
            title, hint = "This game has no race to sit out.", f"For a turn, write: {fix.text}"
            yield Diagnostic(Code.RACE_WORDING, title, found.span, hint, fixes=(fix,))
    yield from filter(None, (_stale_condition(game, race) for race in races))


def _missed_turns(game: Game, races: list[logic.RaceFor]) -> Iterator[Diagnostic]:
    """A file that says `sits out`, or whose races ask who misses a turn, knows the difference."""

    def asks(race: logic.RaceFor) -> bool:
        parts = game.with_defines(logic.expressions_in([race]))
        return any(argument_of(Builtin.MISSING_TURN, part) for part in parts)

    if all(map(asks, races)) or any(isinstance(found, logic.SitOut) for found in game.statements()):
        return
    penalties = {found for race in races for found in _set_off(game, race)}
    for rule, reaction in game.reactions():
        for found in statements_in(reaction.body):
            if not isinstance(found, logic.MissTurn):
                continue
            # A space of the board, or a card that skips the next player, is plainly about turns.
            who = found.player
            is_next = argument_of(Builtin.NEXT, who) or getattr(who, "fact", None) is Fact.NEXT_PLAYER
            if found in penalties or not (is_next or game.events[reaction.event].builtin in MOVEMENT):
                # The rule's own examples set up the same thing.
                steps = (step for case in game.examples if rule.name in case.subjects for step in case.steps)
                alike = (s for s in (found, *statements_in(steps)) if s.span.file is found.span.file)
                fixes = [
                    Fix(s.span, f"{s.player.span.text} sits out")
                    for s in alike
                    if isinstance(s, logic.MissTurn)
                ]
                yield Diagnostic(
                    Code.RACE_WORDING,
                    "A player who misses a turn still takes part in races.",
                    found.span,
                    f"To leave them out of the next race, write: {fixes[0].text}\nFor both, write both.",
                    fixes=tuple(fixes),
                )


def _set_off(game: Game, race: logic.RaceFor) -> list[Stmt]:
    """The statements of its block, and of the rules that these may set off."""
    found, raised = list(statements_in(race.body)), set[int]()
    for statement in found:
        for event in set(events_raised_by(statement)) - raised:
            raised.add(event)
            found += (s for _, r in game.reactions() if r.event == event for s in statements_in(r.body))
    return found


def _stale_condition(game: Game, race: logic.RaceFor) -> Diagnostic | None:
    (choice,), racers = race.body, race.racers
    assert isinstance(choice, logic.Choose)
    if not isinstance(racers, logic.Comprehension) or racers.clauses[0].name.number != race.local:
        return None
    test = racers.clauses[0].condition
    if not test or any(isinstance(found, logic.Win) for found in choice.body):
        return None
    statements = _set_off(game, race)
    own = {*statements_in(race.body)}
    # Whatever else is tested after the race has begun sees the change.
    later = [race.until, choice.options, *(s.condition for s in own if isinstance(s, logic.IfElse))]
    later += [r.guard for _, r in game.reactions() if not {*statements}.isdisjoint(r.body)]
    retested = {what for what, _ in _read(game, filter(None, later), None)}
    reads = [*_read(game, [test], race.local)]
    for statement in statements:
        for what, whose in _changed(statement):
            is_racers = _is_racer(whose, race, is_own=statement in own)
            # A racer who changes only what is their own has had their try.
            if what not in retested and any(w == what and not (is_racers and mine) for w, mine in reads):
                return _stale(race, choice, test, statement)
    return None


def _is_racer(whose: Expr | None, race: logic.RaceFor, *, is_own: bool) -> bool:
    if whose is None or is_own:
        return whose is not None and is_local(whose, race.local)
    # In a rule that the block sets off, the event's player is taken to be the racer.
    return isinstance(whose, logic.LocalName) and whose.number < logic.FIRST_FREE_LOCAL


def _read(game: Game, tests: Iterable[Expr], racer: int | None) -> Iterator[tuple[Hashable, bool]]:
    """What they read, and whether it is the racer's own."""
    for part in (part for test in tests for part in test.walk()):
        if isinstance(part, logic.UseDefine):
            define = game.defines[part.define]
            pairs = zip(define.parameters, part.arguments, strict=True)
            inner = next(
                (name for name, given in pairs if racer is not None and is_local(given, racer)), None
            )
            yield from _read(game, [define.body], inner)
        elif place := _place(part):
            what, whose = place
            yield what, whose is not None and racer is not None and is_local(whose, racer)


def _place(part: Expr) -> Place | None:
    match part:
        case logic.StateOf():
            return ("state", part.variable), part.holder
        case logic.TokensOf():
            return ("tokens", part.tokens, part.holder.type), part.holder
        case logic.Held():
            return (part.type, part.first), part.holder
        case logic.Literal() if part.type in (PILE, PAWN):
            return (part.type, part.value), None
        case logic.LocalName():
            return ("local", part.number), None
        case logic.Apply(function=function) if function in _FLAGS:
            return function, part.arguments[0]
    return None


def _changed(statement: Stmt) -> Iterator[Place]:
    changed: list[Expr] = []
    if isinstance(statement, logic.SetTo | logic.AddTo):
        changed = [statement.target]
    elif isinstance(statement, logic.Transfer):
        for holder in (statement.giver, statement.taker):
            yield ("tokens", statement.tokens, holder.type), holder
    elif effect_of(statement) & (Effect.WRITES_CARDS | Effect.WRITES_PAWNS):
        changed = [part for part in statement.operands if part.type in (PILE, PAWN)]
        changed = [part for part in changed if not isinstance(part, logic.LocalName)]
    yield from filter(None, (_place(part) for part in changed))
    for flag, kinds in _FLAGS.items():
        if isinstance(statement, kinds):
            yield flag, statement.operands[0]


def _stale(race: logic.RaceFor, choice: logic.Choose, test: Expr, change: Stmt) -> Diagnostic:
    file = test.span.file
    # An expression's span leaves out the brackets round it, so the words are found in the text.
    colon = file.text.index(":", test.span.end)
    start = file.text.lower().rindex("if", race.span.start, test.span.start)
    written, whole = file.text[start + len("if") : colon].strip(), Span(file, start, colon)
    title = "A race's `if` is tested only once, before anybody has tried."
    fixes: tuple[Fix, ...] = ()
    if any(is_local(part, race.local) for part in test.walk()) or race.until:
        hint = "To test it before each try, move it to the choice, as in: "
        if isinstance(choice.options, logic.Literal) and choice.local is None and not choice.secret:
            name = choice.options.span
            hint += f"{choice.player.span.text} may as {name.text} if {written}:"
            before = len(file.text[:start].rstrip())
            fixes = Fix(evolve(whole, start=before), ""), Fix(evolve(name, start=name.end), f" if {written}")
            fixes *= race.until is None
        else:
            hint += f"{choice.player.span.text} may choose x from LIST if {written} as NAME:"
    else:
        fixes = (Fix(whole, f"until {_opposite(test, written)}"),)
        hint = f"To end the race as soon as it fails, write: {fixes[0].text}"
    related = (("What it reads is changed", change.span),)
    return Diagnostic(Code.RACE_WORDING, title, test.span, hint, related, fixes=fixes)


def _opposite(test: Expr, written: str) -> str:
    if isinstance(test, logic.Not) and written.lower().startswith("not "):
        return written[len("not ") :].strip()
    return f"not {written}" if written.replace(".", "_").isidentifier() else f"not ({written})"
