"""Writes games small enough to play out in every way on a plain machine, which merges nothing."""

from fractions import Fraction
from itertools import permutations
from random import Random

from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Source
from rulekit.errors import RuleFault

_HEAD = """\
game "Tiny"
players 2
die coin: 0 to 1
cards pack:
  | copies | pips |
  | 2      | 1    |
  | 1      | 2    |
pile deck of pack face down
pile table face up
track road 0 to 3
each player has:
  pawn on road
  score = 0
the game has:
  last = 0
  marked: card
event {player} scores
rule deal "Shuffle.":
  when setup: shuffle deck
rule refill "Shuffle again.":
  when deck runs out:
    put all table on deck
    shuffle deck
rule bonus "A point, perhaps.":
  when player scores:
    roll n with coin
    add n to player.score
  when player lands on 3: player wins
"""
_STATEMENTS = (
    "draw c from deck onto table\nadd c.pips to player.score",
    "draw c from deck onto table\nif c is marked: player wins",
    "set marked = top(table)",
    "let seen = top(deck)\nshuffle deck\nif seen is top(deck): add 1 to player.score",
    "if deck is not empty and bottom(deck).pips is 2: add 1 to next(player).score",
    "if first(pack) in table: add 1 to player.score",
    "put all table under deck",
    "roll n with coin\nset last = n",
    "add last to player.score",
    "set last = 0",
    "if turn_number is 1: add 1 to player.score",
    "roll n with coin\nmove player.pawn by 2 * n",
    "for p in players if p.score > 0: announce p scores",
    "player may as dare:\n  announce player scores\nelse: set last = 1",
    "player may choose c from table as keep: put c under deck",
    "if player.score is 1: next(player) misses a turn",
    "if player.score is 2: add 1 / last to player.score",
    "race for racer in players:\n  racer chooses c from table if c.pips > racer.score - last as grab:\n"
    "    put c on deck\n    add 1 to racer.score\n    set last = 1 - last",
)
_LAWS = (
    "always all(p.score < 3 for p in players)",
    "always top(deck) is none or top(deck).pips is 1",
    "always size(deck) < 3 or top(deck).pips + bottom(deck).pips < 4",
    "always marked is none or marked in table",
    "always last is 0 or turn_number > 1",
    "sometimes seat(2).score is 2",
    "sometimes size(deck) > 1 and bottom(deck).pips is 2",
    "after player takes a turn:\n    expect player.score <= old(player.score) + 1",
    "after player takes a turn:\n    expect old(top(deck)) is none or old(top(deck).pips) is 1",
    "when the game ends:\n    expect size(winners) is 1",
)
_REPORTS = ("last", "size(table)", "count(c.pips is 2 for c in [top(deck)] if c is not none)")


def tiny_game(seed):
    random = Random(seed)
    lines = [_HEAD]
    for number, event in enumerate(["takes", "takes", "ends"]):
        body = random.choice(_STATEMENTS).replace("\n", "\n    ")
        lines.append(f'rule r{number} "A rule.":\n  when player {event} a turn:\n    {body}')
    lines.append('rule stop "One round.":\n  when round ends: leaders(p.score for p in players) wins')
    lines += (f'law l{n} "A law.":\n  {law}' for n, law in enumerate(random.sample(_LAWS, 3)))
    return "\n".join([*lines, f'report shown = {random.choice(_REPORTS)} "A figure."\n'])


class _Enumerating(Source):
    """Plays like the bot `random`, by the `path` of answers. Past its end it takes the first of each."""

    decides_cards = False

    def __init__(self, path):
        self.path, self.counts = path, []

    def one_of(self, options):
        self.counts.append(len(options))
        self.path += [0] * (len(self.counts) - len(self.path))
        return options[self.path[len(self.counts) - 1]]

    def shuffle(self, cards):
        cards[:] = self.one_of([*permutations(cards)])

    def chance(self, request):
        return self.one_of(range(len(request.options)))

    def pick(self, request):
        return self.one_of([*range(len(request.options)), *[None] * request.optional])

    def race(self, request):
        if request.notes is None:
            request.notes = [*self.one_of([*permutations(request.racers)])]
        while request.notes:
            if options := request.options.get(seat := request.notes.pop()):
                return seat, self.one_of(range(len(options)))
        return None


def every_game(game):
    """The chance of each, its reports or None after a fault, and the machine as it stands at its end."""
    machine, path = Machine(prepare(game, laws=True), 2), []
    while True:
        source, chance = _Enumerating(path), Fraction(1)
        try:
            machine.play(source)
            reports = machine.reports()
        except RuleFault:
            reports = None
        for count in source.counts:
            chance /= count
        yield chance, reports, machine
        while path and path[-1] + 1 == source.counts[len(path) - 1]:
            path.pop()
        if not path:
            return
        path[-1] += 1
