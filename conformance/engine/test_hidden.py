"""Neither a bot nor a player's view can reach a card that the player may not see."""

from contextlib import suppress
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.base.errors import RuleFault
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick, Source
from rulekit.loader.load import load
from rulekit.model.types import CARD
from rulekit.view.build import view_of
from rulekit.view.data import PileView
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of

# Its rules look at hidden cards in every way that leaves no trace on the table.
SECRETS = """\
game "Secrets"
players 2 to 3
kind hue: red, blue
cards pack from "pack.csv":
  front points
  back hue: hue
pile stock of pack face down
pile market showing back
pile shown face up
pile window showing front
each player has:
  pile hand seen by owner
  marked: card = none
event {player} notes {card}
define worth(card) = card.points
define rich(player) = any(worth(card) > 12 for card in player.hand)
rule deal "Deal.":
  when setup:
    shuffle stock
    draw 3 from stock onto market
    draw 2 from stock onto window
    draw from stock onto shown
    for p in players:
      draw 3 from stock onto p.hand
      set p.marked = top(stock)
rule gloat "Gloat if you are rich.":
  when player starts a turn if rich(player):
    nothing
rule note "Note a card.":
  when player starts a turn:
    set player.marked = random(stock)
    announce player notes (top(player.hand))
rule tempt "You may show a high card.":
  when player takes a turn:
    player may choose card from player.hand if worth(card) > 12 as show:
      put card on shown
      draw from stock onto player.hand
rule swap "Swap a card with your neighbour, unseen.":
  when player takes a turn:
    player chooses card from (c for c in pack if c in next(player).hand) as steal:
      put bottom(player.hand) on next(player).hand
      put card on player.hand
rule stop "Six turns.":
  when player ends a turn if turn_number is 6:
    everybody wins
bot fair "Looks only at what it may.":
  at show choose card if worth(card) > top(shown).points and top(market).hue is red
"""
PACK = "points,hue\n" + "".join(f"{n},{'red' if n % 2 else 'blue'}\n" for n in range(1, 25))

CHEATS = [
    "top(stock).points > 0",
    "top(stock).hue is red",
    "top(market).points > 0",
    "bottom(market).hue is red",
    "top(window).hue is red",
    "bottom(window).points > 0",
    "top(next(player).hand).points > 0",
    "rich(next(player))",
    "worth(top(stock)) > 0",
    "player.marked.points > 0",
    "player.marked in stock",
    "player.marked is top(stock)",
    "first(pack) in stock or last(pack) in stock or all(c in shown for c in pack)",
    "top(stock) in pack",
    "top(stock) is first(pack)",
    "[top(stock)] is [first(pack)]",
    "[[top(stock)]] is [[first(pack)]]",
    "[top(stock)] in [[first(pack)]]",
    "size(distinct([top(stock), first(pack)])) is 1",
    "size(distinct([[top(stock)], [first(pack)]])) is 1",
    "size(leaders(1 for c in [top(stock), first(pack)])) is 1",
    "sum(c.points for c in reversed(stock)) > 0",
    "(top(stock) if player.seat > 0 else top(shown)).points > 0",
]
FAIR_LOOKS = [
    "top(market).hue is red",
    "top(window).points > 0",
    "bottom(shown).points > 0",
    "rich(player)",
    "size(stock) > size(next(player).hand)",
    "player.marked is not none",
    "top(player.hand) in pack",
    "count(c for c in stock) > 0",
]


@pytest.fixture(scope="module")
def program_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    (folder / "pack.csv").write_text(PACK)
    (folder / "secrets.rules").write_text(SECRETS)
    lookers = "".join(
        f'bot look{number} "Looks.":\n  at steal choose card if {condition}\n'
        for number, condition in enumerate(CHEATS + FAIR_LOOKS)
    )
    (folder / "lookers.rules").write_text(f'variant "Lookers" of secrets\n{lookers}')

    @cache
    def prepared(name, trace=True):
        path = folder / f"{name}.rules"
        return prepare(load(path if path.exists() else name), trace=trace)

    return prepared


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize("cheat", CHEATS)
def test_a_bot_that_looks_at_a_hidden_card_is_a_fault_with_its_line(program_of, cheat, trace):
    number, machine = CHEATS.index(cheat), Machine(program_of("lookers", trace), 2)
    with pytest.raises(RuleFault, match="may not see") as fault:
        machine.play(Seeded(machine, 1, [Seat(f"look{number}")] * 2))
    assert f"lookers.rules:{3 + 2 * number}:" in str(fault.value)
    assert fault.value.owner == f"bot look{number}"


@pytest.mark.parametrize("look", FAIR_LOOKS)
def test_a_bot_may_read_all_that_its_player_may(program_of, look):
    machine = Machine(program_of("lookers"), 2)
    bot = Seat(f"look{len(CHEATS) + FAIR_LOOKS.index(look)}")
    assert machine.play(Seeded(machine, 1, [bot] * 2)).finished


class Astray(Exception):
    """With two cards swapped, the game takes another course in the open."""


class Taping(Source):
    """Notes what bots and chance answer, by the cards' own identity."""

    decides_cards = False

    def __init__(self, inner):
        self.inner, self.tape = inner, []

    def shuffle(self, cards):
        self.inner.shuffle(cards)
        self.tape.append(list(cards))

    def chance(self, request):
        index = self.inner.chance(request)
        self.tape.append(request.options[index])
        return index

    def pick(self, request):
        index = self.inner.pick(request)
        if index is not None:
            self.tape.append((request.choice, request.options[index]))
        return index

    def race(self, request):
        answer = self.inner.race(request)
        self.tape.append(answer and (answer[0], request.options[answer[0]][answer[1]]))
        return answer


class Swapping(Source):
    """Plays a tape with two cards swapped. To decline looks the same as having nothing to choose."""

    decides_cards = False

    def __init__(self, tape, swap):
        self.tape, self.swap = tape[::-1], swap

    def _next(self):
        if not self.tape:
            raise Astray
        return self.tape.pop()

    def _index(self, request, options, value):
        value = self.swap(value) if request.type == CARD else value
        if value not in options:
            raise Astray
        return options.index(value)

    def shuffle(self, cards):
        order = self._next()
        if not isinstance(order, list) or sorted(map(self.swap, order)) != sorted(cards):
            raise Astray
        cards[:] = map(self.swap, order)

    def chance(self, request):
        return self._index(request, request.options, self._next())

    def pick(self, request):
        coming = self.tape[-1] if self.tape else None
        if isinstance(coming, tuple) and coming[0] == request.choice:
            return self._index(request, request.options, self._next()[1])
        if not request.optional:
            raise Astray
        return None

    def race(self, request):
        answer = self._next()
        return answer and (answer[0], self._index(request, request.options.get(answer[0], ()), answer[1]))


def sides_ever_seen(machine, seat):
    """Filled in as the game is played, from the piles' declarations and not by the code under test."""
    parts, seen = machine.game.parts, [set() for _ in machine.game.parts.cards]

    def look():
        for pile, cards in zip(parts.piles, machine.state.piles, strict=True):
            if pile.sight == "up" or (pile.sight == "owner" and pile.owner == seat):
                for card in cards:
                    seen[card] |= {"front", "back"}
            elif cards and pile.sight in ("front", "back"):
                seen[cards[-1]].add(pile.sight)

    machine.tracer.after_step = look
    return seen


def look_alike(parts, seen, one, other):
    sides = seen[one] | seen[other]
    columns = [column.name for column in parts.card_columns.values() if column.side in sides]
    return all(parts.cards[one].cells[name] == parts.cards[other].cells[name] for name in columns)


def knowledge(machine, seat, cards):
    """All that the seat is shown, and what each bot in that seat would make of a choice of `cards`."""
    game = machine.game
    decisions = []
    for bot in game.bots:
        for choice in (name for name in bot.accepts if game.choices[name] == CARD):
            bots = Seeded(machine, 0, [Seat(bot.name)] * machine.players)
            try:
                decisions.append(bots.pick(Pick(choice, CARD, seat, cards, True)))
            except RuleFault as fault:
                decisions.append(type(fault))
    choices = (name for name, of in game.choices.items() if of == CARD)
    offered = [
        (o.label, o.place) for name in choices for o in options_of(machine, [seat], name, sorted(cards))
    ]
    return view_of(machine, [seat]), history_of(machine, machine.steps, [seat]), offered, decisions


def compare_with_a_swap(program, seed, turns):
    """False if this game gave no two cards whose swap leaves the play in the open as it was."""
    random, parts = Random(seed), program.game.parts
    players = random.choice(program.game.players)
    seat, first, second = random.randrange(players), Machine(program, players), Machine(program, players)
    seen = sides_ever_seen(first, seat)
    taping = Taping(Seeded(first, seed))
    first.start(taping)
    first.play_turns(turns)
    cards = range(len(parts.cards))
    pairs = [(a, b) for a in cards for b in cards[:a] if look_alike(parts, seen, a, b)]
    for one, other in random.sample(pairs, min(6, len(pairs))):
        swap = {card: card for card in cards} | {one: other, other: one}
        with suppress(Astray):
            second.start(Swapping(taping.tape, swap.get))
            second.play_turns(turns)
            if [[swap[card] for card in pile] for pile in first.state.piles] != second.state.piles:
                continue
            for pile in filter(None, first.state.piles):
                assert knowledge(first, seat, pile) == knowledge(second, seat, [swap[card] for card in pile])
            return True
    return False


@pytest.mark.parametrize(
    "name", ["secrets", "crazy-eights", "marienkaefer", "marienkaefer-second", "ladybug"]
)
def test_swapping_cards_that_a_seat_has_not_seen_changes_neither_its_view_nor_its_bot(program_of, name):
    compared = []

    @settings(max_examples=120 if name == "secrets" else 20)
    @given(st.integers(0, 10**6), st.integers(0, 5))
    def check(seed, turns):
        compared.append(compare_with_a_swap(program_of(name), seed, turns))

    check()
    assert sum(compared) >= len(compared) / 2


def test_the_table_is_shown_only_what_all_its_people_may_see(program_of):
    machine = Machine(program_of("secrets"), 2)
    machine.start(Seeded(machine, 1))

    def hands(*seats):
        return [
            len(pile.open_cards) for pile in view_of(machine, seats).all(PileView) if pile.label == "hand"
        ]

    assert (hands(0), hands(1), hands(0, 1)) == ([3, 0], [0, 3], [0, 0])
