"""What a search did not reach: rules, branches and laws, and the base's rules that have stopped firing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle

from rulekit.base.spans import Span
from rulekit.conform.cases import Case, lineups_for
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS, Referee
from rulekit.conform.results import DeadRule, Gap
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleRun
from rulekit.loader.load import load_base
from rulekit.model import logic
from rulekit.model.game import Game

_BASE_GAMES = 100
_BASE_EFFORT = 300_000
# A rule that would be due in this many games, and fires in none, is not missing by chance.
_DUE = 10


def gaps(search: Search, runs: Sequence[ExampleRun]) -> Iterator[Gap]:
    """The branches of a trigger that never came are not listed again."""
    shown = {rule for example in search.game.examples for rule in example.subjects}
    for rule in search.game.rules:
        if not rule.reactions and rule.name not in shown:
            yield Gap("words", rule.name, rule.span, False)
    trigger_came = True
    for number, (point, hits) in enumerate(search.coverage()):
        is_trigger = point.kind in ("rule", "law")
        if not hits and point.kind != "sometimes" and (is_trigger or trigger_came):
            yield Gap(
                point.kind, point.owner, point.span, any(run.hits[number] for run in runs if run.passed)
            )
        trigger_came = bool(hits) if is_trigger else trigger_came
    yield from _one_way_parts(search)
    triggered = {point.owner for point, hits in search.coverage() if hits and point.kind == "law"}
    for law in search.game.laws:
        if law.name in triggered and law.name in search.never_expected:
            yield Gap("law", law.name, law.reactions[0].body[0].span, False)


def _one_way_parts(search: Search) -> Iterator[Gap]:
    """A part that was never worked out is not listed, as whatever stood in its way is."""
    conditions, ways = search.referee.program.conditions, defaultdict[Span, set[bool]](set)
    settled = _settled_by_settings(search.game)
    for number, outcome in search.outcomes():
        # A define has its parts once for each set of argument types.
        if (part := conditions[number]).is_part and part.role == "rule" and part.span not in settled:
            ways[part.span] |= {outcome != part.negated, *[part.negated] * part.is_trigger}
    for part in conditions:
        if part.is_part and part.role == "rule" and len(seen := ways.pop(part.span, ())) == 1:
            yield Gap("false" if True in seen else "true", part.owner, part.span, False)


def _settled_by_settings(game: Game) -> set[Span]:
    """Comparisons that no play can turn the other way, such as whether a house rule is switched on."""
    parts = game.with_defines(part for rule in game.rules for part in rule.expressions())
    tests = (part for part in parts if isinstance(part, logic.Compare))
    return {test.span for test in tests if all(isinstance(side, logic.Literal) for side in test.operands)}


def untried_laws(search: Search) -> list[str]:
    """The laws of which no game checked anything."""
    triggered = {point.owner for point, hits in search.coverage() if hits and point.kind == "law"}
    triggered -= search.never_expected
    untried = [
        law.name
        for law in search.game.laws
        if not (law.name in triggered or law.sometimes or (law.always and search.got_past_setup))
    ]
    return untried + [GAME_ENDS] * (not search.finished)


def dead_rules(search: Search, excused: Collection[str]) -> list[DeadRule]:
    """Inherited rules that fired in no game, though they often do in the base."""
    game = search.game
    fired = {point.owner for point, hits in search.coverage() if hits and point.kind == "rule"}
    silent = [rule for rule in game.rules if rule.reactions and rule.name not in fired]
    # Games that stop at a fault say little about the rules that would have come later.
    if not silent or NO_FAULTS in search.found or not (base := load_base(game)):
        return []
    inherited = {(rule.name, rule.span.file.path) for rule in base.rules}
    silent = [rule for rule in silent if (rule.name, rule.span.file.path) in inherited]
    counts = [players for players in sorted(search.counts_played) if players in base.players] or base.players
    games, firing = _games_firing(base, counts) if silent else (0, Counter())
    return [
        DeadRule(rule.name, rule.sentence, rule.span, firing[rule.name], games, rule.name in excused)
        for rule in silent
        if firing[rule.name] * search.games >= _DUE * games
    ]


def _games_firing(game: Game, counts: Sequence[int]) -> tuple[int, Counter[str]]:
    """How many games were played, and in how many of them each rule fired."""
    referee, games, firing = Referee(game), 0, Counter[str]()
    lineups = cycle(lineup for players in counts for lineup in lineups_for(game, players))
    while games < _BASE_GAMES and referee.effort < _BASE_EFFORT:
        case = Case(next(lineups), games)
        machine = referee.machine(len(case.seats))
        before = machine.hits[:]
        referee.play(machine, case.source(machine), game.turn_limit)
        points = zip(referee.program.points, machine.hits, before, strict=True)
        firing.update({point.owner for point, now, then in points if point.kind == "rule" and now > then})
        games += 1
    return games, firing
