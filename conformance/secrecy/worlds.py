"""Plays a game again with other secrets, and compares what one seat gets.

What a seat *may know* is noted here from the raw state and the piles' declarations. As long as that is
the same in two games, all that rulekit gives the seat must be the same too.

    python -m conformance.secrecy.worlds FIRST_SEED LAST_SEED
"""

import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch
from zlib import crc32

from attrs import evolve

from conformance.secrecy.games import secret_game
from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.clever import survey
from rulekit.engine.bots.clever.bot import Clever
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick, Source
from rulekit.model.logic import Choose
from rulekit.model.types import CARD, NUMBER
from rulekit.play.decision import decision_for
from rulekit.view.build import view_of
from rulekit.view.narrator import history_of
from rulekit.workbench import play_prompts
from rulekit.workbench.tabletop import Tabletop


def what_a_seat_gets(machine, seat, request, clever, tabletop):
    """All that it is shown, told and offered, and what its bots make of it."""
    gets = {
        "view": view_of(machine, [seat], request),
        "story": history_of(machine, machine.steps, [seat]),
    }
    if tabletop:
        gets["scene"] = tabletop.scene(gets["view"])
    if request:
        decision = decision_for(machine, request)
        order = [option.index for option in decision.options]
        gets["decision"] = evolve(decision, options=[evolve(o, index=0) for o in decision.options])
        gets["page"] = play_prompts.choice_prompt(machine, request)
        # A declared bot picks evenly among the options that it accepts.
        accepts = (machine.bot_conditions(bot.name).get(request.choice) for bot in machine.game.bots)
        gets["bots"] = [[_verdict(a, seat, request.options[at]) for at in order] for a in accepts if a]
        answer = clever.choose(seat, 1)
        gets |= {f"clever's {name}": [*values] for name, values in clever.evidence.items()}
        gets["clever"] = answer if answer is None else order.index(answer)
    return gets


def _verdict(accepts, seat, option):
    try:
        return bool(accepts(seat, option))
    except RuleFault:
        # That ends the game. The message is for the bot's author, and says where it looked.
        return "fault"


class Searching(Clever):
    """Keeps all that its search is given."""

    def __init__(self, machine):
        super().__init__(machine, 6, "python")

    def choose(self, seat, seed):
        self.evidence = {}
        return super().choose(seat, seed)

    @cached_property
    def _runner(self):
        runner = self._real_runner()

        def write(arrays):
            self.evidence = arrays
            runner.write(arrays)

        return SimpleNamespace(write=write, search=runner.search)

    def _real_runner(self):
        return self._program.runner("python", 6)


class NotSearching(Searching):
    """The search reads nothing but its evidence. To compare only that saves compiling it for each game."""

    @cached_property
    def _program(self):
        program = self._machine.program
        with patch.multiple(survey, prepare=lambda *_, **__: program, _GAMES=4, _GAMES_WITH_SECRETS=4):
            found = survey.SecretSurvey(program.game, self._machine.players)
        found.traced = program
        return SimpleNamespace(survey=found)

    def _real_runner(self):
        return SimpleNamespace(write=lambda _: None, search=lambda _: -1)


class Table(Machine):
    """Lets a world hear what the rules show and announce."""

    def _on_sees(self, viewers, cards):
        world, where = self.source, self.state.where
        world.note("sees", *viewers, [(where[c], world.card(c, shown=world.seat in viewers)) for c in cards])
        self.tracer.on_sees(viewers, cards)

    def _on_sees_state(self, viewers, variable, slot):
        value = self.source.seat in viewers and self.state.variables[variable][slot]
        if self.source.seat in viewers or self.game.parts.variables[variable].name != "omen":
            self.source.note("sees", *viewers, variable, slot, value)
        self.tracer.on_sees_state(viewers, variable, slot)

    def _on_event(self, index, *values):
        event = self.game.events[index]
        if "secretly" not in event.phrase:
            self.source.note(index, *map(self.source.value, (slot.type for slot in event.slots), values))
        self.tracer.on_event(index, *values)


class Parted(Exception):
    """The seat can tell this game from the first."""


class World(Source):
    """One game. With a `first`, it is that game with some of its secrets changed, as `salt` has it."""

    decides_cards = False

    def __init__(self, table, seat, seed, gets, first=None, salt=0):
        self.table, self.seat, self.seed, self.gets, self.first = table, seat, seed, gets, first
        self.state, self.parts = table.state, table.game.parts
        self.changes = Random(f"{seed} {salt}")
        self.rate = self.changes.choice([0.2, 0.6])
        self.is_changed = False
        self.knows, self.got, self.last_look = [], [], None
        self.asked = Counter()
        # For each shuffle, the cards that the seat did not see before their next.
        self.unseen, self.latest = [], {}
        self.secret = {s.choice for s in table.game.statements() if isinstance(s, Choose) and s.secret}
        self.cup_dice = {face.die for face in self.parts.faces}

    def play(self, turns):
        self.table.tracer.after_step = self.look
        with suppress(Parted, RuleFault):
            self.table.start(self)
            self.table.play_turns(turns)
            self.note("end", self.state.winners)
            self.receive(None)
        return self

    # ---- What the seat may know

    def card(self, card, *, shown=False):
        pile = self.parts.piles[home := self.state.where[card]]
        is_top = self.state.piles[home][-1] == card
        is_open = pile.sight == "up" or (pile.sight == "owner" and pile.owner == self.seat)
        if shown or is_open or (is_top and pile.sight == "front"):
            self.latest.get(card, set()).discard(card)
            return card, self.table.faces[card], self.changes_of(card, tokens=False)
        if is_top and pile.sight == "back":
            backs = (name for name, column in self.parts.card_columns.items() if column.side == "back")
            return [self.parts.cards[card].cells[name] for name in backs]
        return None

    def changes_of(self, card, *, tokens):
        own = zip(self.parts.variables, self.state.variables, strict=True)
        return [values[card] for found, values in own if found.holder == CARD and found.tokens == tokens]

    def value(self, of, value):
        return ("card", self.card(value)) if of == CARD and value is not None else value

    def look(self):
        state = self.state
        cells = [
            self.value(variable.type, value)
            for variable, values in zip(self.parts.variables, state.variables, strict=True)
            for slot, value in enumerate(values)
            if variable.holder != CARD and (not variable.secret or variable.cell(slot)[0] == self.seat)
        ]
        piles = [
            len(cards) if pile.sight == "down" else [*map(self.card, cards)]
            for pile, cards in zip(self.parts.piles, state.piles, strict=True)
        ]
        for pile, cards in zip(self.parts.piles, state.piles, strict=True):
            piles.append([self.changes_of(card, tokens=True) for card in cards])
            if pile.is_known and pile.owner == self.seat:
                piles.append(sorted(cards))
        look = piles, cells, [*state.pawns], [*map(tuple, state.tokens)], state.turn, state.current
        if look != self.last_look:
            self.last_look = look
            self._add(look)

    def note(self, *fact):
        self.look()
        self._add(fact)

    def _add(self, fact):
        if self.first and self.first.knows[len(self.knows) :][:1] != [fact]:
            raise Parted
        self.knows.append(fact)

    def place(self, card):
        return self.state.where[card], -self.state.piles[self.state.where[card]].index(card)

    def option(self, request, option):
        sort, is_own = request.choice.partition("_")[0], request.seat == self.seat
        if sort == "blind" or request.type != CARD:
            return None if sort == "blind" else option
        if sort == "named" or (sort == "face" and is_own):
            return (option, self.changes_of(option, tokens=False)) if "search" in request.choice else option
        seen = self.card(option)
        return (seen, self.place(option)) if seen or (is_own and sort != "held") else None

    # ---- Luck and answers

    def draw(self, count, *key, is_hidden=False):
        key = self.seed, self.state.turn, *key
        self.asked[key] += 1
        usual = Random(crc32(repr((key, self.asked[key])).encode())).randrange(count)
        if self.first and is_hidden and count > 1 and self.changes.random() < self.rate:
            self.is_changed = True
            return (usual + self.changes.randrange(1, count)) % count
        return usual

    def shuffle(self, cards):
        number = len(self.unseen)
        self.note("shuffle", cards and self.state.where[cards[0]])
        luck = Random(f"{self.seed} {number}")
        lots = [luck.random() for _ in self.parts.cards]
        cards.sort(key=lots.__getitem__)
        self.unseen.append(set(cards))
        self.latest |= dict.fromkeys(cards, self.unseen[-1])
        free = sorted(self.first.unseen[number] & {*cards}) if self.first else []
        if len(free) > 1 and self.changes.random() < 0.7:
            one, other = map(cards.index, self.changes.sample(free, 2))
            cards[one], cards[other], self.is_changed = cards[other], cards[one], True

    def chance(self, request):
        options, is_cup = request.options, request.name in self.cup_dice
        is_random = request.name == "random" and (request.type != NUMBER or options[0] > 100)
        is_hidden = is_cup or is_random or request.name == "hush"
        is_own = self.state.turn and self.state.current == self.seat and not is_cup and request.type != CARD
        index = self.draw(len(options), request.name, len(options), is_hidden=is_hidden and not is_own)
        if request.type == CARD:
            self.note("chance", self.card(options[index]))
        elif is_own or not is_hidden:
            self.note("chance", options[index])
        return index

    def pick_by_lot(self, request):
        if request.seat == self.seat:
            self.note(request.choice, request.optional)
            self.receive(request)
        if request.optional and self.draw(2, request.choice, request.seat):
            return None
        self.note(request.choice, request.seat)
        return self.draw(len(request.options), "lot")

    def pick(self, request):
        if request.choice.startswith("lot_"):
            return self.pick_by_lot(request)
        is_own, options, sort = request.seat == self.seat, request.options, request.choice.partition("_")[0]
        by_place = request.type == CARD and sort not in ("named", "face")
        key = self.place if by_place else (lambda option: option) if request.type == CARD else (lambda _: 0)
        order = sorted(range(len(options)), key=lambda at: key(options[at]))
        if is_own:
            self.note(
                request.choice, request.optional, sorted(repr(self.option(request, o)) for o in options)
            )
            self.receive(request)
        is_secret = request.choice in self.secret
        # The prize may lie open, and then so does an answer that is worked out from it.
        is_blind = sort == "blind" and "prize" not in request.choice
        is_hidden = not is_own and (is_secret or request.type == CARD or is_blind)
        at = self.draw(len(options) + request.optional, request.choice, request.seat, is_hidden=is_hidden)
        index = order[at] if at < len(options) else None
        if is_own:
            self.note(at if sort == "blind" else index is not None and self.option(request, options[index]))
        if (is_own or not is_secret) and index is not None:
            self.note(request.choice, request.seat, self.option(request, options[index]))
        return index

    def race(self, request):
        if request.notes is None:
            request.notes = sorted(request.racers, key=lambda seat: self.draw(99, "race", seat))
        while request.notes:
            if options := request.options.get(seat := request.notes.pop()):
                index = self.pick(Pick(request.choice, request.type, seat, options, request.optional))
                if index is not None:
                    return seat, index
        return None

    def receive(self, request):
        self.got.append((self.is_changed, self.gets(request) if self.is_changed or not self.first else None))


def compare_worlds(game, seed, *, searching, turns=6):
    """How many times the seat got the same in spite of a change. It fails if it ever got something else."""
    luck = Random(seed)
    players = luck.choice(game.players[:2])
    table, seat = Table(prepare(game, trace=True), players), luck.randrange(players)
    clever = (Searching if searching else NotSearching)(table)
    tabletop = Tabletop(game) if searching else None

    def world(*first_and_salt):
        gets = lambda request: what_a_seat_gets(table, seat, request, clever, tabletop)  # noqa: E731
        return World(table, seat, seed, gets, *first_and_salt).play(turns)

    first, compared = world(), 0
    for salt in range(3):
        for at, ((_, one), (is_changed, other)) in enumerate(
            zip(first.got, world(first, salt).got, strict=False)
        ):
            if is_changed:
                for name in sorted(one | other, key=lambda name: name == "page"):
                    where = f"Seed {seed}, change {salt}, question {at} to Player {seat + 1}: {name} differs"
                    assert one.get(name) == other.get(name), f"{where}\n{one.get(name)}\n{other.get(name)}"
                compared += 1
    return compared


def compare_random_game(seed, folder):
    """One game in 50 also runs the clever bot's search, and draws the page's table."""
    path = folder / "secrets.rules"
    path.write_text(secret_game(seed), encoding="utf-8")
    return compare_worlds(load(path), seed, searching=seed % 50 == 0)


def main(first, last):
    games = telling = comparisons = leaks = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, last + 1):
            try:
                compared = compare_random_game(seed, Path(folder))
            except AssertionError as leak:
                compared, leaks = 0, leaks + 1
                print(leak, flush=True)
            games, telling, comparisons = games + 1, telling + bool(compared), comparisons + compared
            if games % 100 == 0 or seed == last:
                counts = f"{games} games, {telling} with a comparison, {comparisons} comparisons"
                print(f"{counts}, {leaks} with a leak, {time.process_time():.0f} s of CPU", flush=True)
    return int(leaks > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
