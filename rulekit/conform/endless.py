"""Explains a game that does not end: the position that comes back, or what has stopped changing."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.conform.cases import Case
from rulekit.conform.findings import Finding
from rulekit.conform.referee import Referee
from rulekit.conform.stalled_rules import stalled_rules
from rulekit.conform.stuck import frozen_facts
from rulekit.engine.bots.seeded import Seat
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.state import Position
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.view.build import Onlooker, view_at
from rulekit.view.facts import position_facts
from rulekit.view.wording import Wording, counted, seat_name

_MOST_TRIED = 6
_TURNING_POINTS = 3
_SAMPLE_GAMES = 12
_SAMPLE_EFFORT = 1_000_000
_LONGER = 5


@frozen
class Endless:
    """It is stuck once turn `since` is over. `telling` are the turns that show how, and what follows.

    A game that is `only_long` was seen to end beyond the limit.
    """

    finding: Finding
    since: int
    telling: Collection[int]
    explanation: tuple[str, ...]
    only_long: bool = False


def explain_endless(referee: Referee, proven: Finding, suspects: Sequence[Finding]) -> Endless:
    """Of the games with the fewest players that do run to the limit, the one that is stuck soonest."""
    others = sorted((found for found in suspects if found.players <= proven.players), key=lambda f: f.players)
    # Some are tried from each end, since few players may only seem stuck.
    tried = [proven, *others[: _MOST_TRIED // 2], *others[_MOST_TRIED // 2 :][-_MOST_TRIED // 2 :]]
    needed = _needed_to_end(referee, proven)
    explained = [endless for found in tried if (endless := _explained(referee, found, needed))]
    return min(explained, key=lambda endless: (endless.only_long, endless.finding.size))


def _needed_to_end(referee: Referee, like: Finding) -> set[int]:
    """The points that every finished game of a sample reaches. If none finishes, any point may be needed."""
    machine, needed = referee.machine(like.players), set(range(len(referee.program.points)))
    last_effort = referee.effort + _SAMPLE_EFFORT
    for seed in range(_SAMPLE_GAMES):
        if referee.effort > last_effort:
            break
        before = machine.hits[:]
        if referee.play(
            machine, Case(like.case.seats, seed).source(machine), referee.game.turn_limit
        ).finished:
            needed = {point for point in needed if machine.hits[point] > before[point]}
    return needed


def _explained(referee: Referee, finding: Finding, needed: Collection[int]) -> Endless | None:
    machine, limit = referee.machine(finding.players), referee.game.turn_limit
    recorder = Recorder(machine, finding.source(machine))
    try:
        machine.start(recorder)
        positions = [machine.state.position()]
        while not machine.over and len(positions) <= limit:
            if len(positions) == limit // 2 + 1:
                halfway_hits = machine.hits[:]
            machine.play_turns(1)
            positions.append(machine.state.position())
    except RuleFault:
        return None
    if machine.over:
        return None
    lead = f"A game of {counted(finding.players, 'player')} was still going after {counted(limit, 'turn')}."
    lead = " ".join([lead, *_who_played(machine.game, finding)])
    finding = evolve(finding, answers=tuple(recorder.answers))
    late_hits = [now - then for now, then in zip(machine.hits, halfway_hits, strict=True)]
    stalled = list(stalled_rules(machine, positions[limit // 2 :], late_hits, needed))
    longer = min(_LONGER * limit, limits.TURNS)
    allow_more = f"If the game is only long, allow it more: limit {longer} turns"
    machine.source = recorder.inner
    with suppress(RuleFault):
        machine.play_turns(longer - limit)
    if machine.over:
        lines = [lead, f"Played on, it ended in turn {machine.state.turn:,}.", allow_more]
        last = min(limit, finding.players)
        return Endless(evolve(finding, turn=last), 0, range(1, last + 1), tuple(lines), only_long=True)
    # A position leaves out the turn's number, so with rules that read it a repeat proves nothing.
    clock = _clock_read(machine.game)
    if not clock and (cycle := _cycle(positions)):
        since, period = cycle
        view = view_at(machine.game, positions[since], Onlooker.ALL)
        lines = [
            lead,
            f"After turn {since + period} everything is as it was "
            + (f"after turn {since}" if since else "at the start")
            + f", and the same {counted(period, 'turn comes', 'turns come')} round for ever. The position:",
            *(f"  {fact}" for fact in position_facts(Wording.of(machine), view)),
        ]
        last = since + period
        return Endless(evolve(finding, turn=last), since, range(max(1, since), last + 1), (*lines, *stalled))
    facts = frozen_facts(machine.game, positions)
    onsets = sorted({turn for turn, _ in facts if turn})
    since = max(onsets, default=0)
    lines = [lead, f"From turn {since + 1} on, this did not change:"] if facts else [lead]
    lines += [f"  {fact}" + (f" (Since turn {turn}.)" if 0 < turn < since else "") for turn, fact in facts]
    lines += stalled
    if not any(isinstance(found, logic.Win | logic.Finish) for found in machine.game.statements()):
        lines.append("No rule lets anybody win.")
    elif (clock or not facts) and longer > limit:
        doubt = f"The rules count the {clock}, so it may yet end." if clock else "Things still change."
        lines.append(f"{doubt} {allow_more}")
    last = min(limit, since + finding.players)
    telling = {*onsets[-_TURNING_POINTS:], *range(since + 1, last + 1)}
    return Endless(evolve(finding, turn=last), since, telling, tuple(lines))


def _who_played(game: Game, finding: Finding) -> Iterator[str]:
    """Other players may always finish, so the figures of a simulation need not show such a game."""
    if not game.choices:
        return
    if finding.answers:
        yield "It follows choices that a search found, which a bot need not make."
        return
    seats, usual = finding.case.seats, game.bot_names[0]
    bots = [_bot_in_words(game, seat) for seat in seats]
    if len(set(bots)) == 1:
        yield f"Every seat was played by {bots[0]}."
    else:
        yield from (f"{seat_name(at)} was {bot}." for at, bot in enumerate(bots))
    if not finding.case.is_fair:
        yield "The search steered some of its luck and choices."
    if any(seat.errors or (seat.bot or usual) != usual for seat in seats):
        yield f'Charts and figures come from the bot "{usual}", whose games may all end.'


def _bot_in_words(game: Game, seat: Seat) -> str:
    name = seat.bot_label or game.bot_names[0]
    habit = next((bot.sentence for bot in game.bots if bot.name == name), "Chooses at random.")
    return (
        f'the bot "{name}"'
        + f" ({habit.rstrip('.')})" * bool(habit)
        + ", with some mistakes" * bool(seat.errors)
    )


def _clock_read(game: Game) -> str:
    """Turns or rounds, if a rule or a bot reads their number."""
    parts = [part for rule in game.rules for part in rule.expressions()]
    parts += [part for bot in game.bots for part in bot.expressions()]
    read = {part.fact for part in game.with_defines(parts) if isinstance(part, logic.Status)}
    return next((f"{unit}s" for unit in ("turn", "round") if f"{unit}_number" in read), "")


def _cycle(positions: Sequence[Position]) -> tuple[int, int] | None:
    """When the repeats begin and how long each is, if they fill the second half of the game."""
    last = len(positions) - 1
    for period in range(1, last // 2 + 1):
        start = last - period
        while start >= 0 and positions[start] == positions[start + period]:
            start -= 1
        if start < min(last // 2, last - 2 * period + 1):
            return start + 1, period
    return None
