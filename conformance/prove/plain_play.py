"""Plays a game in every way on the ordinary machine: every whole shuffle, every roll and every answer.

It merges nothing and imports nothing from `rulekit.prove`, so it can judge what that says. A game is played
again from its setup for each way. Chances are fractions.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import permutations
from math import prod

from attrs import frozen

from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Source
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of
from rulekit.view.wording import Wording

ENDED, FAULTED, AT_LIMIT, CUT = "ended", "faulted", "at the turn limit", "cut"
# A game is cut once the counts of its options multiply to more than this, or it has asked this often.
_MOST_WAYS, _MOST_QUESTIONS = 300, 40


class _Cut(Exception):
    pass


class _Ways(Source):
    """Answers by `path`, and past its end with the first of each."""

    decides_cards = False

    def __init__(self, path, seats=()):
        self.path, self.counts, self.odds, self.seats = path, [], Fraction(1), seats

    def one_of(self, options, chances=None):
        if prod(self.counts) > _MOST_WAYS or len(self.counts) > _MOST_QUESTIONS:
            raise _Cut
        self.counts.append(len(options))
        self.path += [0] * (len(self.counts) - len(self.path))
        taken = self.path[len(self.counts) - 1]
        self.odds *= chances[taken] if chances else Fraction(1, len(options))
        return options[taken]

    def shuffle(self, cards):
        cards[:] = self.one_of([*permutations(cards)])

    def chance(self, request):
        return self.one_of(range(len(request.options)))

    def pick(self, request):
        raise AssertionError("The bots of a seeded program answer for themselves.")

    race = pick

    # The rest is what the bots draw on.
    def below(self, number):
        return self.one_of(range(number))

    def misjudges(self, seat):
        errors = Fraction(str(self.seats[seat].errors))
        return True if errors == 1 else self.one_of([False, True], [1 - errors, errors])

    def fastest_first(self, racers):
        left, order = [*racers], []
        while left:
            speeds = [Fraction(str(self.seats[seat].speed)) for seat in left]
            order.append(self.one_of(left, [speed / sum(speeds) for speed in speeds]))
            left.remove(order[-1])
        return order


def _every_way(source_for):
    """Each source is to be played with before the next is asked for."""
    path = []
    while True:
        yield (source := source_for(path))
        while path and path[-1] + 1 == source.counts[len(path) - 1]:
            path.pop()
        if not path:
            return
        path[-1] += 1


@frozen
class Played:
    """`met` has the laws whose `sometimes` was met. `positions` are those after the setup and each turn."""

    chance: Fraction
    end: str
    winners: tuple[int, ...]
    turns: int
    reports: tuple[int, ...]
    broken: frozenset[str]
    met: frozenset[str]
    positions: tuple


def _play(machine, source):
    positions = []
    try:
        machine.start(source)
        while not machine.over:
            positions.append(machine.state.position())
            if machine.state.turn == machine.game.turn_limit:
                return AT_LIMIT, (), positions
            machine.play_turns(1)
        return ENDED, tuple(machine.reports()), positions
    except RuleFault:
        return FAULTED, (), positions
    except _Cut:
        return CUT, (), positions


def every_game(program, seats):
    """`program` is seeded and has the laws on. The bot `random` gives every answer that there is."""
    machine, games = Machine(program, len(seats)), []
    for source in _every_way(lambda path: _Ways(path, seats)):
        machine.hits[:] = [0] * len(machine.hits)
        machine.seat(source, [seat.bot for seat in seats], [seat.errors > 0 for seat in seats])
        end, reports, positions = _play(machine, source)
        points = zip(program.points, machine.hits, strict=True)
        met = frozenset(point.owner for point, hits in points if hits and point.kind == "sometimes")
        broken = frozenset(breach.site.name for breach in machine.breaches)
        state = machine.state
        games.append(
            Played(source.odds, end, state.winners or (), state.turn, reports, broken, met, (*positions,))
        )
    assert sum(game.chance for game in games) == 1
    return games


def can_get_stuck(games):
    """Whether some position leads only to others like it. The rules must not read the turn's number."""
    following, may_stop = defaultdict(set), set()
    for game in games:
        for one, other in zip(game.positions, game.positions[1:], strict=False):
            following[one].add(other)
        may_stop.update(game.positions[-1:] if game.end != AT_LIMIT else ())
    may_stop |= {position for game in games for position in game.positions} - following.keys()
    while more := {one for one, others in following.items() if others & may_stop} - may_stop:
        may_stop |= more
    return bool(following.keys() - may_stop)


class _Watched(Machine):
    """Notes the cards that show whenever some have moved, as somebody at the table would."""

    def __getattr__(self, name):
        if name not in (
            "_on_shuffle",
            "_on_draw",
            "_on_put",
            "_on_put_pile",
            "_on_put_cards",
            "_on_roll_dice",
        ):
            raise AttributeError(name)

        def note(*told):
            getattr(self.tracer, name.removeprefix("_"))(*told)
            self.source.seen.append(self.showing())

        return note

    def showing(self):
        wording = Wording.of(self)
        return tuple(
            tuple(wording.card(card, self.sight.sides(card, 0)) for card in pile) for pile in self.state.piles
        )


class _Choosing(_Ways):
    """`decisions` has the chooser, all that they have been told and shown, and their answer, for each."""

    def __init__(self, path, machine):
        super().__init__(path)
        self.machine, self.decisions, self.seen = machine, [], []

    def _decide(self, seat, request, options):
        machine = self.machine
        machine.tracer.catch_up()
        told = tuple(step.text for step in history_of(machine, machine.steps, [seat]))
        menu = options_of(machine, [seat], request.choice, options)
        answers = [*(option.index for option in menu), *[None] * request.optional]
        place = self.one_of(range(len(answers)), [1] * len(answers))
        known = told, (*self.seen,), request.choice, tuple(option.label for option in menu), len(answers)
        self.decisions.append((seat, known, place, menu[place].label if menu[place:] else ""))
        return answers[place]

    def pick(self, request):
        return self._decide(request.seat, request, request.options)

    def race(self, request):
        ((seat, options),) = request.options.items()
        index = self._decide(seat, request, options)
        return None if index is None else (seat, index)


def _taking_sure_wins(games):
    """Nothing is better than a win with no further choice, so what other answers hide cannot matter."""
    wins = defaultdict(list)
    for _, decisions, winners in games:
        for at, (seat, known, answer, _) in enumerate(decisions, 1):
            wins[seat, known, answer].append(at == len(decisions) and winners == (seat,))
    sure = {(seat, known): answer for (seat, known, answer), won in wins.items() if all(won)}
    return [
        game
        for game in games
        if all(sure.get((seat, known), said) == said for seat, known, said, _ in game[1])
    ]


def best_scores(game, players):
    """The least and the most that seat 1 can score with best play. They differ if some games were cut short.

    A player gives one answer in all games that have looked the same so far. It is None if one of two
    players can miss what the other chose.
    """
    machine, games = _Watched(prepare(game, trace=True), players), []
    for source in _every_way(lambda path: _Choosing(path, machine)):
        machine.steps.clear()
        end, _, _ = _play(machine, source)
        games.append((source.odds, source.decisions, machine.state.winners if end == ENDED else None))
    are_opponents = any(0 < len(winners or ()) < players for *_, winners in games)
    games = _taking_sure_wins(games)
    earlier = defaultdict(set)
    for _, decisions, _ in games:
        for at, (seat, known, *_) in enumerate(decisions):
            # Sorted, as the order of the items in a choice of several is no part of it.
            earlier[seat, known].add((*sorted(said for who, *_, said in decisions[:at] if who != seat),))
    if any(len(answers) > 1 for answers in earlier.values()):
        return None
    if players > 1 and not are_opponents and any(winners is None for *_, winners in games):
        return 0, 1

    def score(winners, unknown):
        if winners is None:
            return unknown
        return Fraction(1 + (0 in winners) - (1 in winners), 2) if are_opponents else bool(winners)

    def value(alike, depth, unknown):
        total, asked = Fraction(0), defaultdict(lambda: defaultdict(list))
        for chance, decisions, winners in alike:
            if len(decisions) == depth:
                total += chance * score(winners, unknown)
            else:
                seat, known, answer, _ = decisions[depth]
                asked[seat, known][answer].append((chance, decisions, winners))
        for (seat, _), answers in asked.items():
            best = min if are_opponents and seat else max
            total += best(value(following, depth + 1, unknown) for following in answers.values())
        return total

    return value(games, 0, 0), value(games, 0, 1)
