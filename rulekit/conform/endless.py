"""Explains a game that does not end: the position that comes back, or what has stopped changing."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from rulekit import limits
from rulekit.conform.findings import Finding
from rulekit.conform.referee import Referee
from rulekit.engine.machine import Machine
from rulekit.engine.scripts import Recorder
from rulekit.engine.state import Position
from rulekit.engine.wording import capitalised, counted, listed
from rulekit.errors import RuleFault
from rulekit.model.logic import Do, statements_in
from rulekit.model.types import PLAYER, SPACE

_MOST_TRIED = 6
_MOST_FACTS = 12
_CARDS_SHOWN = 8
_SPACES_SHOWN = 12


@frozen
class Endless:
    """The story that shows it runs from the end of turn `since` to `finding.turn`."""

    finding: Finding
    since: int
    explanation: tuple[str, ...]


def explain_endless(referee: Referee, proven: Finding, suspects: Sequence[Finding]) -> Endless:
    """Of the games with the fewest players that do run to the limit, the one that is stuck soonest."""
    others = sorted((found for found in suspects if found.players <= proven.players), key=lambda f: f.players)
    # Some are tried from each end, since few players may only seem stuck.
    tried = [proven, *others[: _MOST_TRIED // 2], *others[_MOST_TRIED // 2 :][-_MOST_TRIED // 2 :]]
    explained = [endless for found in tried if (endless := _explained(referee, found))]
    return min(explained, key=lambda endless: endless.finding.size)


def _explained(referee: Referee, finding: Finding) -> Endless | None:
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
    finding = evolve(finding, answers=recorder.answers)
    lead = f"A game of {counted(finding.players, 'player')} was still going after {counted(limit, 'turn')}."
    late_hits = [now - then for now, then in zip(machine.hits, halfway_hits, strict=True)]
    if cycle := _cycle(positions):
        since, period = cycle
        lines = [
            lead,
            f"After turn {since + period} everything is as it was "
            + (f"after turn {since}" if since else "at the start")
            + f", and the same {counted(period, 'turn comes', 'turns come')} round for ever. The position:",
            *(f"  {fact}" for fact in _position_facts(machine, positions[since])),
        ]
        return Endless(evolve(finding, turn=since + period), since, (*lines, *_stalled(machine, late_hits)))
    since, facts = _frozen_facts(machine, positions)
    lines = [lead, f"From turn {since + 1} on, this did not change:"] if facts else [lead]
    lines += [f"  {fact}" for fact in facts[:_MOST_FACTS]]
    lines += _stalled(machine, late_hits)
    if not facts and (longer := min(5 * limit, limits.TURNS)) > limit:
        lines.append(f"Things still change. If the game is only long, allow it more: limit {longer} turns")
    return Endless(evolve(finding, turn=min(limit, since + finding.players)), since, tuple(lines))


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


def _position_facts(machine: Machine, position: Position) -> list[str]:
    words, parts = machine.wording, machine.game.parts
    unseen = frozenset().union(*position.unseen)
    facts = [
        _tokens_fact(machine, name, held) for name, held in zip(parts.tokens, position.tokens, strict=True)
    ]
    facts += [f"{words.pawn(pawn)} is on {words.space(position.pawns[pawn])}." for pawn in _pawns(machine)]
    for pile, cards in enumerate(position.piles):
        if len(cards) > _CARDS_SHOWN or unseen.intersection(cards):
            facts.append(f"{words.pile(pile)} has {counted(len(cards), 'card')}.")
        elif cards:
            facts.append(f"{words.pile(pile)}, from the top:")
            facts += [f"  {words.card(card)}" for card in reversed(cards)]
    facts += [
        _value_fact(machine, index, holder, position.variables[index][holder])
        for index, holder in _variables(machine)
    ]
    return [capitalised(fact) for fact in facts[: _MOST_FACTS * 3]]


def _frozen_facts(machine: Machine, positions: Sequence[Position]) -> tuple[int, list[str]]:
    """What has been the same for the second half of the game, and since when all of it has."""
    words, parts, last = machine.wording, machine.game.parts, positions[-1]
    half = len(positions) // 2
    histories: list[tuple[Sequence[object], str]] = [
        ([p.tokens[number] for p in positions], _tokens_fact(machine, name, last.tokens[number]))
        for number, name in enumerate(parts.tokens)
    ]
    for pawn in _pawns(machine):
        haunts = {p.pawns[pawn] for p in positions[half:]}
        if len(haunts) <= _SPACES_SHOWN or 2 * len(haunts) < len(parts.spaces):
            fact = f"{words.pawn(pawn)} keeps to {_stretches(machine, haunts)}."
            histories.append(([p.pawns[pawn] in haunts for p in positions], fact))
    histories += [
        ([len(p.piles[pile]) for p in positions], f"{words.pile(pile)} has {counted(len(cards), 'card')}.")
        for pile, cards in enumerate(last.piles)
        if len(cards) != len(positions[0].piles[pile])
    ]
    histories += [
        ([p.variables[index][holder] for p in positions], _value_fact(machine, index, holder, value))
        for index, holder in _variables(machine)
        if (value := last.variables[index][holder]) != positions[0].variables[index][holder]
    ]
    settled = [(_last_change(history), fact) for history, fact in histories]
    frozen = [(turn, capitalised(fact)) for turn, fact in settled if turn <= half]
    return max((turn for turn, _ in frozen), default=0), [fact for _, fact in frozen]


def _last_change(history: Sequence[object]) -> int:
    return next((turn for turn in range(len(history) - 1, 0, -1) if history[turn] != history[turn - 1]), 0)


def _pawns(machine: Machine) -> list[int]:
    return [
        index for index, pawn in enumerate(machine.game.parts.pawns) if (pawn.owner or 0) < machine.players
    ]


def _variables(machine: Machine) -> list[tuple[int, int]]:
    parts = machine.game.parts
    return [
        (index, holder)
        for index, variable in enumerate(parts.variables)
        for holder in range(len(machine.state.variables[index]))
        if variable.holder == PLAYER or (variable.holder != SPACE and holder < _MOST_FACTS)
    ]


def _tokens_fact(machine: Machine, name: str, counts: Sequence[int]) -> str:
    *held, box = counts
    in_box = machine.wording.tokens(name, box)
    stock = f"the box has {in_box}" if box else f"the box is empty of {in_box.partition(' ')[2]}"
    return f"{stock}, and the players hold {listed([str(count) for count in held])}."


def _value_fact(machine: Machine, index: int, holder: int, value: int | None) -> str:
    variable, words = machine.game.parts.variables[index], machine.wording
    thing = words.belonging(variable.holder, holder, f'"{words.label(variable.name)}"')
    return f"{thing} is {words.value(variable.type, value)}."


def _stretches(machine: Machine, spaces: set[int]) -> str:
    if len(spaces) == 1:
        return machine.wording.space(*spaces)
    starts = sorted(space for space in spaces if space - 1 not in spaces)
    ends = sorted(space for space in spaces if space + 1 not in spaces)
    return "spaces " + listed([f"{a} to {b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)])


def _stalled(machine: Machine, late_hits: Sequence[int]) -> Iterator[str]:
    """The rules that keep coming up and never go one way, and the endings that never come up."""
    rules = {rule.name: rule for rule in machine.game.rules}
    points = list(zip(machine.program.points, late_hits, strict=True))
    firing = {point.owner for point, hits in points if point.kind == "rule" and hits}
    stuck = {p.owner: p.span for p, hits in reversed(points) if p.kind == "then" and not hits}
    for name, rule in rules.items():
        endings = (s.do in (Do.WIN, Do.FINISH) for r in rule.reactions for s in statements_in(r.body))
        if name in firing and name in stuck:
            yield f"Rule {name} still comes up, but `{stuck[name].headline}` no longer holds:"
            yield f'  "{rule.sentence}"'
        elif name not in firing and any(endings):
            yield f'Rule {name}, which would end it, never comes up: "{rule.sentence}"'
