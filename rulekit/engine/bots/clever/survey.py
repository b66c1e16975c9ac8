"""What the clever bots know of a game before it begins: how its cards look, and what random games show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from math import floor
from random import Random

from rulekit.base.errors import RuleFault
from rulekit.core.nodes import AskKind
from rulekit.core.program import Program, Question
from rulekit.core.state import (
    EVERY_CARD,
    STARTS,
    TOP_CARD,
    Lifetime,
    Seen,
    exposure,
    state_arrays,
    variable_array,
)
from rulekit.engine.bots.clever.guess import SIDE_SETS
from rulekit.engine.card_visibility import BACK, BOTH, FRONT, NEITHER, SIDES
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Chance, Pick, Race, Source
from rulekit.engine.state import State
from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.offers import Offer, dependence, offers
from rulekit.model.game import Game
from rulekit.model.logic import (
    AddTo,
    Announce,
    Apply,
    Builtin,
    Choose,
    Comprehension,
    Effect,
    Expr,
    ForEach,
    Put,
    PutAll,
    Sees,
    SetTo,
    StateOf,
    Stmt,
    any_has,
    expressions_in,
    is_local,
    statements_in,
)
from rulekit.model.types import CARD, Type

Row = tuple[int | None, ...]

_GAMES, _GAMES_WITH_SECRETS, _MOST_STEPS = 12, 200, 6_000
_STEPS_OF_A_GAME = 500


class SecretSurvey:
    """It depends only on the rules and the number of players.

    `cells` places the arrays that hold no lists in one row.
    """

    def __init__(self, game: Game, players: int) -> None:
        self.game, self.players = game, players
        self.arrays = {
            array.name: array
            for array in state_arrays(game)
            if array.lifetime in (Lifetime.POSITION, Lifetime.CLOCK) and not array.type.item
        }
        self.cells: dict[str, range] = {}
        self.cell_count = 0
        for name, array in self.arrays.items():
            self.cells[name] = range(self.cell_count, self.cell_count + len(array.initial(players)))
            self.cell_count = self.cells[name].stop
        self.secret_arrays = [name for name, array in self.arrays.items() if array.seen is Seen.BY_OWNER]
        self.secret_arrays += (variable_array(game.parts.variables[n]) for n in dependence(game).counters)
        self.card_arrays = [name for name, array in self.arrays.items() if array.type == CARD]
        of_cards = [variable for _, variable in game.parts.card_variables]
        # The arrays of the cards' own state, each with its first value, and those of the tokens on cards.
        self.card_state = {variable_array(v): v.initial for v in of_cards if not v.tokens}
        self.card_heaps = [variable_array(v) for v in of_cards if v.tokens]
        self.secret_cells = [cell for name in self.secret_arrays for cell in self.cells[name]]
        self.most_secret_values = 2 * len(self.secret_cells) * _GAMES_WITH_SECRETS
        self._labels = {name: number for number, name in enumerate(game.choices, 2)}
        self._tell_cards_apart()
        shown = (found.shown for found in game.statements() if isinstance(found, Sees))
        # If so, a card that a player knows in a face-down pile was shown on top of it.
        self.shows_only_tops = all(map(_is_top_card, (e for e in shown if not isinstance(e, StateOf))))
        # For each seat and pile, the sides that it sees of every card and of the top one.
        self.sides = [
            [
                tuple(
                    sum(bit for side, bit in SIDES.items() if exposure(pile, seat, side) >= needed)
                    for needed in (EVERY_CARD, TOP_CARD)
                )
                for pile in game.parts.piles
            ]
            for seat in range(players)
        ]
        self._hidden_piles = [
            pile for pile in range(len(game.parts.piles)) if any(own[pile][0] != BOTH for own in self.sides)
        ]
        # A forest over the cards and then the piles.
        self._parents = [*range(len(game.parts.cards) + len(game.parts.piles))]
        self._secrets: dict[int, list[Row]] = defaultdict(list)
        # The piles that cards get chosen from, whose order therefore changes unseen.
        self.chosen_from: set[int] = set()
        # For state that holds a card: each pile, and depth in it, where that card was found hidden.
        self._pointed_at: dict[int, set[tuple[int, int]]] = defaultdict(set)
        self._handing_on = {s.choice for s in game.statements() if isinstance(s, Choose) and _hands_on(s)}
        self.changes_unseen = _changed_unseen(game)
        if game.parts.cards or self.secret_cells:
            self._play_at_random()

    @cached_property
    def traced(self) -> Program:
        return prepare(self.game, trace=True)

    def label(self, question: Question) -> int:
        """The same in every program of the game, as the question's own number is not."""
        if question.kind in (AskKind.PICK, AskKind.RACE):
            return self._labels[question.name]
        return int(question.kind is AskKind.CHANCE)

    def offer(self, question: Question) -> Offer:
        return Offer.PLAIN if question.kind is AskKind.CHANCE else offers(self.game)[question.name]

    def hands_on(self, question: Question) -> bool:
        """Whether the rules move or show the very card that is picked there."""
        return question.kind is AskKind.CHANCE or question.name in self._handing_on

    def usual_place(self, cell: int) -> tuple[int, int] | None:
        """The pile and the depth of the hidden card that this state holds, if they are always the same."""
        return next(iter(places)) if len(places := self._pointed_at.get(cell, ())) == 1 else None

    def pattern(self, card: int, sides: int) -> int:
        return self.looks[card * SIDE_SETS + sides] * SIDE_SETS + sides

    def tells_all(self, card: int, sides: int) -> bool:
        return sides == BOTH or self.pattern(card, sides) in self._telling

    def lots(self, piles: Sequence[Sequence[int]]) -> list[int]:
        """For each card, a number that it shares with all that can come to lie hidden where it does."""
        parents = self._parents[:]
        self._join(parents, piles)
        return [_root(parents, card) for card in range(len(self.twins))]

    def secrets_at(self, turn: int) -> list[Row]:
        """The secret state of each random game after that many turns, or as late as any got."""
        return self._secrets[min(turn, max(self._secrets))]

    def _tell_cards_apart(self) -> None:
        """`looks` has, for each card and set of sides, the first card that looks the same from there."""
        parts = self.game.parts
        firsts: dict[object, int] = {}
        self.twins: list[int] = []
        self.looks: list[int] = []
        self.die_faces: list[int] = []
        # For each die, where its faces start in `die_faces`, and how many they are.
        self.dice: dict[int, tuple[int, int]] = {}
        faces_of: dict[int, set[str]] = defaultdict(set)
        for cards in parts.card_sets.values():
            if cards.faces:
                self.dice |= dict.fromkeys(cards.cards, (len(self.die_faces), len(cards.faces)))
                self.die_faces += cards.faces
        for number, card in enumerate(parts.cards):
            columns = parts.card_sets[card.set_name].columns
            self.twins.append(number if number in self.dice else firsts.setdefault(card.face, number))
            looks = {NEITHER: 0, BOTH: number}
            for side, bit in SIDES.items():
                shown = repr(
                    [card.cells.get(name) for name, column in columns.items() if column.side == side]
                )
                looks[bit] = firsts.setdefault((card.set_name, side, shown), number)
            self.looks += [looks[sides] for sides in range(SIDE_SETS)]
            faces_of[self.pattern(number, FRONT)].add(card.face)
            if number not in self.dice:
                faces_of[self.pattern(number, BACK)].add(card.face)
        self._telling = {pattern for pattern, faces in faces_of.items() if len(faces) == 1}

    def _join(self, parents: list[int], piles: Sequence[Sequence[int]]) -> None:
        for pile in self._hidden_piles:
            root = _root(parents, len(self.twins) + pile)
            for card in piles[pile]:
                if parents[card] != root:
                    parents[_root(parents, card)] = root

    def _play_at_random(self) -> None:
        machine, steps = Machine(prepare(self.game), self.players), 0
        # Cards that are shuffled together can each end up wherever another was seen to.
        source = _AtRandom(machine.state, self.chosen_from, partial(self._join, self._parents))
        machine.reset(source)
        self._secrets[-1].append(self._secrets_of(machine.state))
        for number in range(_GAMES_WITH_SECRETS if self.secret_cells else _GAMES):
            # Later games are cut short, as it is the first turns whose secrets last longest.
            for state in _steps(machine, source, _STEPS_OF_A_GAME if steps < _MOST_STEPS else 10):
                steps += 1
                if number < _GAMES:
                    self._join(self._parents, state.piles)
                    self._note_pointers(state)
                if state.phase == STARTS and not state.over:
                    self._secrets[state.turn].append(self._secrets_of(state))

    def _note_pointers(self, state: State) -> None:
        for name in self.card_arrays:
            for cell, card in zip(self.cells[name], state.arrays[name], strict=True):
                if card is not None and (pile := state.where[card]) in self._hidden_piles:
                    self._pointed_at[cell].add((pile, state.piles[pile][::-1].index(card)))

    def _secrets_of(self, state: State) -> Row:
        return tuple(value for name in self.secret_arrays for value in state.arrays[name])


def _steps(machine: Machine, source: Source, most: int) -> Iterator[State]:
    machine.reset(source)
    with suppress(RuleFault):
        for _ in range(most):
            machine.run("step")
            yield machine.state
            if machine.over:
                return


def _changed_unseen(game: Game) -> set[int]:
    """The state of which it may be a secret whether a turn has changed it."""

    def changed(block: Iterable[Stmt], is_open: bool) -> Iterator[int]:
        for found in block:
            if isinstance(found, SetTo | AddTo) and isinstance(cell := found.target, StateOf):
                is_plain = is_open and not cell.key and not any_has(Effect.ASKS_CHANCE, cell.walk())
                yield from [] if is_plain else [cell.variable]
            runs_openly = isinstance(found, ForEach) and not isinstance(found.items, Comprehension)
            for inner in found.blocks.values():
                yield from changed(inner, is_open and runs_openly)

    swayed = secret_chance(game).rules
    return {
        variable
        for rule, reaction in game.reactions()
        if (event := game.events[reaction.event].builtin) != "setup"
        for variable in changed(
            reaction.body, not reaction.guard and (bool(event) or rule.name not in swayed)
        )
    }


def _hands_on(choice: Choose) -> bool:
    uses = (s for s in statements_in(choice.body) if isinstance(s, Put | PutAll | Sees | Announce))
    return any(is_local(part, choice.local or 0) for part in expressions_in(uses))


def _is_top_card(shown: Expr) -> bool:
    """The checker wraps a single card in a list, and in a test that it is there."""
    while len(shown.operands) == 1 and shown.operands[0].type == CARD:
        shown = shown.operands[0]
    return isinstance(shown, Apply) and shown.function is Builtin.TOP


def _root(parents: list[int], node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


class _AtRandom(Source):
    """No bot of the file has a say in what the clever ones believe."""

    decides_cards = False

    def __init__(
        self, state: State, chosen_from: set[int], on_shuffle: Callable[[list[list[int]]], None]
    ) -> None:
        self._random, self._on_shuffle = Random(0).random, on_shuffle
        self._state, self._chosen_from = state, chosen_from

    def _note(self, of: Type, options: Sequence[int]) -> None:
        if of == CARD:
            self._chosen_from.update(self._state.where[card] for card in options if card is not None)

    def _any(self, count: int, optional: bool) -> int | None:
        index = floor(self._random() * (count + optional))
        return index if index < count else None

    def shuffle(self, cards: list[int]) -> None:
        self._on_shuffle(self._state.piles)
        cards.sort(key=lambda _: self._random())

    def chance(self, request: Chance) -> int:
        self._note(request.type, request.options)
        return floor(self._random() * len(request.options))

    def pick(self, request: Pick) -> int | None:
        self._note(request.type, request.options)
        return self._any(len(request.options), request.optional)

    def race(self, request: Race) -> tuple[int, int] | None:
        self._note(request.type, [option for own in request.options.values() for option in own])
        answers = [(seat, at) for seat, own in request.options.items() for at in range(len(own))]
        index = self._any(len(answers), request.optional)
        return None if index is None else answers[index]
