"""Writes a failing game as an `example` block, and offers it only if it fails in the same way."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, product

from attrs import evolve

from rulekit.base.errors import LoadError, RuleFault
from rulekit.conform.findings import Finding
from rulekit.conform.referee import NO_FAULTS, Referee
from rulekit.engine.examples import example_start, run_example
from rulekit.engine.holdings import Holding, holdings
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Answer, Recorder
from rulekit.engine.state import Position
from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import value_name
from rulekit.loader.load import load_again
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, PAWN, PILE, PLAYER, SPACE, TEXT, YESNO, Type, empty_value
from rulekit.view.wording import Wording

_LONGEST_RUN = 30


def example_for(referee: Referee, law: str, finding: Finding, since: int | None = None) -> str:
    """The shortest block that shows the failure, or nothing. It begins after turn `since`, if given."""
    game = referee.game
    starts = _sound_starts(referee, finding) if since is None else [since]
    titles = {example.title.lower() for example in game.examples}
    numbered = (f"Keeps {law}" + f" ({number})" * (number > 1) for number in range(1, len(titles) + 2))
    title = next(title for title in numbered if title.lower() not in titles)
    for start, every_card in product(starts, (False, True)):
        with suppress(LoadError, RuleFault):
            writer = ExampleWriter(referee.machine(finding.players), finding, start, every_card)
            lines = [*writer.opening(), "expect game_over" if finding.endless else f"expect law {law}"]
            block = "\n".join([f'example "{title}":', *(f"  {line}" for line in lines)])
            if _breaks(game, law, block):
                return block
    return ""


def _sound_starts(referee: Referee, finding: Finding) -> list[int]:
    """Just before the first law breaks, or after setup. No mend could save an example that begins later."""
    machine, last = referee.machine(finding.players), finding.turn
    violations = referee.play(machine, finding.source(machine), last).violations
    turns = (found.turn for law, found in violations.items() if law not in referee.game.waivers)
    trouble = min(turns, default=0)
    if last and not trouble:
        return []
    return [start for start in dict.fromkeys([trouble - 1, 0]) if start >= max(0, last - _LONGEST_RUN)]


def _breaks(game: Game, law: str, block: str) -> bool:
    extended = load_again(game, game.overrides, addition=block + "\n")
    extended = evolve(extended, examples=extended.examples[-1:])
    run = run_example(prepare(extended, examples=True), 0)
    if run.fault:
        return law == NO_FAULTS and run.fault.owner.startswith(("rule", "bot"))
    return run.breach is not None


class PositionSpeller:
    """Writes the things of a position as an example names them."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.parts = machine.game.parts

    def facts(self, position: Position) -> Iterator[tuple[str, str]]:
        """What can be expected of a position: each expression with its value, the most telling first."""
        players = [self._value(PLAYER, seat) for seat in range(position.players)]
        yield "game_over", self._value(YESNO, position.over)
        for seat, player in enumerate(players if position.over else ()):
            yield f"({player} in winners)", self._value(YESNO, seat in (position.winners or ()))
        for index in self.parts.pawns_in_play(len(players)):
            yield self._value(PAWN, index), self._value(SPACE, position.pawns[index])
        for name, counts in zip(self.parts.tokens, position.tokens, strict=True):
            yield from ((f"{player}.{name}", str(counts[seat])) for seat, player in enumerate(players))
        for held in holdings(self.machine.game, len(players)):
            if held.array.type != CARD:
                yield self._cell(held), self._value(held.variable.type, held.value_in(position))
        for seat, player in enumerate(players):
            yield f"{player}.missing_turn", self._value(YESNO, position.missing_turn[seat])
            yield f"{player}.sitting_out", self._value(YESNO, position.sitting_out[seat])
            yield f"{player}.finished", self._value(YESNO, seat in position.finished)
        for index, (cards, pile) in enumerate(zip(position.piles, self.parts.piles, strict=False)):
            if not pile.is_box and (pile.holder != PLAYER or pile.owner < len(players)):
                yield f"size({self._value(PILE, index)})", str(len(cards))
        if not position.over:
            self.machine.state.restore(position)
            yield "next_player", self._value(PLAYER, self.machine.upcoming())

    def _cell(self, held: Holding) -> str:
        state = held.variable
        which = f"({self._value(state.each, held.key)})" if state.each else ""
        if state.tokens and state.holder == SPACE:
            # A bare number has no tokens to read.
            space, routes = self.parts.spaces[held.owner], self.parts.routes
            way = (
                self.parts.tracks[space.track].spaces
                if space.owner is None
                else routes[space.track].ways[space.owner]
            )
            spaces = space.track if space.owner is None else self._held(PLAYER, space.owner, space.track)
            return f"item({spaces}, {way.index(held.owner) + 1}).{state.name}"
        owner = "game." * (state.tokens and state.holder == GAME)
        return owner + self._held(state.holder, held.owner, state.name) + which

    def _value(self, of: Type, value: int | None) -> str:
        if value is None or of not in (PLAYER, SPACE, PILE, PAWN):
            return spelling(self.parts, of, value)
        if of == PLAYER:
            return f"seat({value + 1})"
        if of == SPACE:
            names = [value_name(space.name) for space in self.parts.spaces.values()]
            name = value_name(self.parts.spaces[value].name)
            return name.upper() if name and names.count(name) == 1 else str(value)
        if of == PILE:
            pile = self.parts.piles[value]
            return self._held(pile.holder, pile.owner, pile.name)
        pawn = self.parts.pawns[value]
        holder = GAME if pawn.owner is None else PLAYER
        if not pawn.ordinal:
            return self._held(holder, pawn.owner or 0, pawn.name)
        own = [index for index, other in enumerate(self.parts.pawns) if other.owner == pawn.owner]
        return f"item({self._held(holder, pawn.owner or 0, 'pawns')}, {own.index(value) + 1})"

    def _held(self, holder: Type, owner: int, name: str) -> str:
        return name if holder == GAME else f"{self._value(holder, owner)}.{name}"


class ExampleWriter(PositionSpeller):
    """Stacks the cards that are drawn blind, those that players hold, and those on top that show."""

    def __init__(self, machine: Machine, finding: Finding, start: int, every_card: bool) -> None:
        super().__init__(machine)
        self.turns = finding.turn - start
        self.every_card = every_card
        self.endless = finding.endless
        self.fresh = example_start(machine)
        recorder = Recorder(machine, finding.source(machine))
        machine.start(recorder)
        machine.play_turns(start)
        self.position: Position = machine.state.position()
        self.first_to_play = machine.upcoming()
        self.answers = [answer for answer in finding.answers if start < answer.turn <= finding.turn]
        self.faces = {card.face: index for index, card in enumerate(self.parts.cards)}

    def opening(self) -> list[str]:
        """The lines that come before any `expect`."""
        given = [
            *self._holdings(),
            *self._pile_sizes(),
            *self._stacks(),
            *self._faces(),
            *self._card_changes(),
        ]
        if self.endless:
            when = "the game is played out"
        else:
            given += self._rolls_and_choices()
            when = f"{self.turns} turns are played"
        if self.turns == 1 and not self.endless:
            when = f"{self._value(PLAYER, self.first_to_play)} takes a turn"
        elif self.position.next != self.fresh.next:
            given.append(f"turn passes to {self._value(PLAYER, self.position.next)}")
        if self.endless and self.position.turn:
            given.insert(
                0, "# The game is stuck already. If your mend keeps it from getting here, delete this."
            )
        setting_up = ["given:", *(f"  {line}" for line in given)] if given else []
        happening = [f"when {when}"] if self.turns else []
        return [f"players {self.machine.players}", *setting_up, *happening]

    def _holdings(self) -> Iterator[str]:
        now, fresh = self.position, self.fresh
        for pawn, (space, origin) in enumerate(zip(now.pawns, fresh.pawns, strict=True)):
            if space != origin:
                yield f"place {self._value(PAWN, pawn)} on {self._value(SPACE, space)}"
        changed = [
            held
            for held in holdings(self.machine.game, self.machine.players)
            if held.value_in(now) != held.value_in(fresh) and held.array.type != CARD
        ]
        transfers = [
            (counts[seat] - before[seat], name, self._value(PLAYER, seat))
            for name, counts, before in zip(self.parts.tokens, now.tokens, fresh.tokens, strict=True)
            for seat in range(self.machine.players)
        ]
        for held in changed:
            state, value = held.variable, held.value_in(now)
            if state.tokens:
                holder = "game" if state.holder == GAME else self._value(state.holder, held.owner)
                transfers.append((value - held.value_in(fresh), state.name, holder))
            else:
                yield f"set {self._cell(held)} = {self._value(state.type, value)}"
        # What is taken goes back to the box first, as the box may be empty.
        for change, name, holder in sorted(transfers, key=lambda transfer: transfer[0]):
            if change:
                yield (
                    f"give {change} {name} to {holder}"
                    if change > 0
                    else f"take {-change} {name} from {holder}"
                )
        if now.arrays.get("way_round") != fresh.arrays.get("way_round"):
            yield "turn order reverses"
        for seat, missing in enumerate(now.missing_turn):
            if missing:
                yield f"{self._value(PLAYER, seat)} misses a turn"
            if now.sitting_out[seat]:
                yield f"{self._value(PLAYER, seat)} sits out"
        yield from (f"{self._value(PLAYER, seat)} finishes" for seat in now.finished)

    def _pile_sizes(self) -> Iterator[str]:
        piles = zip(self.position.piles, self.fresh.piles, self.parts.piles, strict=True)
        spare = [0 if pile.is_box else len(fresh) - len(now) for now, fresh, pile in piles]
        for giver in range(len(spare)):
            for taker in range(len(spare)) if spare[giver] > 0 else ():
                if (moved := min(spare[giver], -spare[taker])) > 0:
                    spare[giver] -= moved
                    spare[taker] += moved
                    yield f"draw {moved} from {self._value(PILE, giver)} onto {self._value(PILE, taker)}"

    def _stacks(self) -> Iterator[str]:
        unseen = self.position.unseen
        for index, cards in enumerate(self.position.piles):
            key = self.machine.spelling.key(PILE, index)
            blind = [
                self.faces[a.value] for a in self.answers if (a.kind, a.subject) == ("card", key) and a.value
            ]
            known, pile = [card for card in reversed(cards) if not unseen[card]], self.parts.piles[index]
            if not (self.every_card or blind or pile.holder == PLAYER or self.parts.card_variables):
                known = known[: pile.sight != "down"]
            wanted = [*known, *blind]
            if wanted and not pile.is_box and not self._are_dice(wanted):
                yield f"stack {self._value(PILE, index)} with {', '.join(map(self._pattern, wanted))}"

    def _card_changes(self) -> Iterator[str]:
        """By the places that `_stacks` has given the cards, in which those that are still open come last."""
        now, fresh = self.position, self.fresh
        for pile, cards in enumerate(now.piles) if self.parts.card_variables else ():
            from_the_top = cards[::-1]
            for place, card in enumerate(sorted(from_the_top, key=lambda c: bool(now.unseen[c])), 1):
                named = f"item({self._value(PILE, pile)}, {place})"
                for index, state in () if self.parts.piles[pile].is_box else self.parts.card_variables:
                    value, is_fresh = (
                        now.variables[index][card],
                        set(fresh.variables[index]) == {state.initial},
                    )
                    if is_fresh and value == state.initial:
                        continue
                    if state.tokens:
                        yield from [f"take all {state.name} from {named}"] * (not is_fresh)
                        yield from [f"give {value} {state.name} to {named}"] * bool(value)
                    else:
                        yield f"set {named}.{state.name} = {self._value(state.type, value)}"

    def _are_dice(self, cards: Sequence[int]) -> bool:
        return bool(self.parts.faces) and all(
            self.position.arrays["faces"][card] is not None for card in cards
        )

    def _faces(self) -> Iterator[str]:
        """Dice are turned by rolling them."""
        if self.position.arrays.get("faces") == self.fresh.arrays.get("faces"):
            return
        for index, dice in enumerate(self.position.piles):
            if dice and self._are_dice(dice) and not self.parts.piles[index].is_box:
                faces = [self.parts.faces[self.position.arrays["faces"][die]] for die in reversed(dice)]
                for name, shown in groupby(faces, key=lambda face: face.die):
                    of = self.parts.dice[name].type
                    yield f"stack {name} with {', '.join(self._value(of, face.value) for face in shown)}"
                yield f"let cup_{index} = {self._value(PILE, index)}"
                yield f"roll cup_{index}"

    def _pattern(self, index: int) -> str:
        """As few cells as tell the card from every other face, the filled ones first."""
        card, columns = self.parts.cards[index], self.parts.card_columns
        rivals = [other for other in self.parts.cards if other.face != card.face]
        names = sorted(columns, key=lambda name: card.cells[name] == empty_value(columns[name].type))
        cells: list[str] = []
        for name in names:
            left = [other for other in rivals if other.cells[name] == card.cells[name]]
            text = spelling(self.parts, columns[name].type, card.cells[name])
            if text and (len(left) < len(rivals) or not cells):
                cells.append(f"{name} {value_name(text) if columns[name].type == TEXT else text}")
                rivals = left
        return f"({', '.join(cells)})"

    def _rolls_and_choices(self) -> Iterator[str]:
        rolls: dict[str, list[str]] = defaultdict(list)
        for answer in self.answers:
            if answer.kind == "chance" and answer.subject in self.parts.dice:
                rolls[answer.subject].append(str(answer.value))
        yield from (f"stack {die} with {', '.join(faces)}" for die, faces in rolls.items())
        decisions = [answer for answer in self.answers if answer.kind in ("pick", "race")]
        for choice in dict.fromkeys(answer.subject for answer in decisions):
            yield from self._answers(choice, [answer for answer in decisions if answer.subject == choice])

    def _answers(self, choice: str, answers: Sequence[Answer]) -> Iterator[str]:
        if all(answer.value is None for answer in answers):
            yield f"nobody answers {choice}"
            return
        for turn in dict.fromkeys(answer.turn for answer in answers):
            given = [(a.seat, a.value) for a in answers if a.turn == turn and a.seat is not None]
            if answers[0].kind == "race" and turn != answers[-1].turn:
                given += [(seat, None) for seat in range(self.machine.players) if seat not in dict(given)]
            for seat, own in groupby(given, key=lambda answer: answer[0]):
                options = ", ".join(self._option(choice, value) for _, value in own)
                yield f"{self._value(PLAYER, seat)} answers {choice} with {options}"

    def _option(self, choice: str, key: str | None) -> str:
        of, words = self.machine.game.choices[choice], Wording.of(self.machine)
        if key is None or of == YESNO:
            return "no" if key is None else "yes"
        key = key.partition(" #")[0]
        if of == CARD:
            return self._pattern(self.faces[key])
        sizes = {PLAYER: self.machine.players, PILE: len(self.parts.piles), PAWN: len(self.parts.pawns)}
        return next((self._value(of, v) for v in range(sizes.get(of, 0)) if words.key(of, v) == key), key)
