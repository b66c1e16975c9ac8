"""What players may know of a game under way, as plain data that holds no hidden card."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from operator import and_

from attrs import field, frozen

from rulekit.engine.card_visibility import NEITHER
from rulekit.engine.holdings import Holding, holdings, owners
from rulekit.engine.machine import Machine
from rulekit.engine.shown import ShownValue, shown_values
from rulekit.engine.story.steps import Step
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.loader.secrets.rules import rules_about_secrets
from rulekit.model.game import Game
from rulekit.model.types import CARD, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type


@frozen
class PileView:
    """`owner` is a seat or None, and `cards` are those that show, from the top down."""

    index: int
    label: str
    owner: int | None
    size: int
    cards: tuple[str, ...]


@frozen
class ValueView:
    """`value` is in words, or is a bool for a yes/no. `number` is how it is stored, unless it is a card."""

    label: str
    owner: int | None
    value: str | bool
    held: Holding = field(eq=False, repr=False)
    number: int | None = None


@frozen
class View:
    """`pawns` has each pawn's index and space. `tokens` has each player's count, then the box's."""

    piles: tuple[PileView, ...]
    pawns: tuple[tuple[int, int], ...]
    tokens: tuple[tuple[str, tuple[int, ...]], ...]
    values: tuple[ValueView, ...]
    missing_turn: tuple[bool, ...]
    finished: tuple[int, ...]
    is_reversed: bool = False
    sitting_out: tuple[bool, ...] = ()
    shown: tuple[ShownValue, ...] = ()


@frozen
class Option:
    """`index` is the answer that picks it. `place` says where a card or a pawn is.

    `name` is what it can be called by in every position, such as `c4`, if it has such a name.
    Only an option that `is_placed` may be pointed out on the table.
    """

    index: int
    label: str
    place: str = ""
    name: str = ""
    is_placed: bool = True


def view_of(machine: Machine, seats: Sequence[int]) -> View:
    """What all of `seats` may see: give one seat for a player's own view, and every seat for the table's."""
    parts, state, words = machine.game.parts, machine.state, machine.wording

    in_play = cache(lambda holder: set(owners(machine.game, holder, machine.players)))

    def named(name: str, holder: Type, owner: int) -> tuple[str, int | None]:
        label = words.label(name)
        return (label, owner) if holder == PLAYER else (words.belonging(holder, owner, label), None)

    piles = tuple(
        PileView(
            index,
            *named(pile.name, pile.holder, pile.owner),
            len(state.piles[index]),
            _showing(machine, seats, index),
        )
        for index, pile in enumerate(parts.piles)
        if not pile.is_box and pile.owner in in_play(pile.holder)
    )

    def value_of(held: Holding) -> ValueView:
        label, owner = named(held.variable.name, held.variable.holder, held.owner)
        which = f" for {words.value(held.variable.each, held.key)}" if held.variable.each else ""
        number = None if held.variable.type == CARD else held.value_in(state)
        return ValueView(label + which, owner, _shown(machine, seats, held), held, number)

    values = tuple(
        value_of(held) for held in holdings(machine.game, machine.players) if held.is_seen_by(seats)
    )
    pawns = tuple((pawn, state.pawns[pawn]) for pawn in parts.pawns_in_play(machine.players))
    tokens = tuple((name, tuple(counts)) for name, counts in zip(parts.tokens, state.tokens, strict=True))
    is_reversed = state.arrays.get("way_round", [1])[0] < 0
    return View(
        piles,
        pawns,
        tokens,
        values,
        tuple(state.missing_turn),
        tuple(state.finished),
        is_reversed,
        tuple(state.sitting_out),
        shown_values(machine, seats),
    )


def history_of(game: Game, steps: Iterable[Step], seats: Sequence[int]) -> list[Step]:
    """The steps as all of `seats` may know them.

    That a rule about cards or secrets fired, or had something to offer, may hang on what is hidden. So of
    such a rule only what it did is told.
    """
    discreet = rules_about_secrets(game)
    told = (s.told_to(seats) for s in steps if s.kind not in ("rule", "decline") or s.rule not in discreet)
    return [step for step in told if step]


def options_of(machine: Machine, seats: Sequence[int], choice: str, options: Sequence[int]) -> list[Option]:
    """The options of that choice, as all of `seats` may see them. Not even their order tells any more."""
    state, words = machine.state, machine.wording
    of, offer = machine.game.choices[choice], offers(machine.game)[choice]
    if offer is Offer.BLIND:
        order = _as_they_lie(machine, options) if of == CARD else range(len(options))
        return [Option(index, f"hidden option {at}", is_placed=False) for at, index in enumerate(order, 1)]
    if of == PAWN:
        return [Option(i, words.pawn(pawn), words.space(state.pawns[pawn])) for i, pawn in enumerate(options)]
    if of != CARD:
        named = [
            Option(i, words.value(of, v), name=_name(machine.game, of, v)) for i, v in enumerate(options)
        ]
        # Squares go by column, so that each keeps its place as a grid fills up.
        return sorted(named, key=lambda option: option.name[:1] * option.name[:1].isalpha())
    if offer is Offer.NAMED or (offer is Offer.BY_FACE and len(seats) == 1):
        faces = [card.face for card in machine.game.parts.cards]
        order = sorted(range(len(options)), key=lambda at: (faces.index(faces[options[at]]), options[at]))
        return [Option(index, words.card(options[index]), is_placed=False) for index in order]
    placed, unplaced = [], []
    for index in _as_they_lie(machine, options):
        pile, sides = state.where[card := options[index]], _sides(machine, seats, card)
        name = _name(machine.game, PILE, pile)
        if sides:
            placed.append(Option(index, words.card(card, sides), words.pile(pile), name))
        elif offer is Offer.PLAIN:
            placed.append(Option(index, f"card {_depth(machine, card)} of {words.pile(pile)}", name=name))
        else:
            unplaced.append(Option(index, words.hidden([card]), is_placed=False))
    return placed + unplaced


def is_for_chooser_alone(game: Game, choice: str) -> bool:
    """Whether its options show cards that the others may not see, even if the table does not."""
    return offers(game)[choice] is Offer.BY_FACE


def _depth(machine: Machine, card: int) -> int:
    lying = machine.state.piles[machine.state.where[card]]
    return len(lying) - lying.index(card)


def _as_they_lie(machine: Machine, cards: Sequence[int]) -> Sequence[int]:
    """Indices into `cards`. The rules' own order might tell what they are."""
    return sorted(
        range(len(cards)), key=lambda at: (machine.state.where[cards[at]], _depth(machine, cards[at]))
    )


def _name(game: Game, of: Type, option: int) -> str:
    """Only in a game of rows, routes, dice or secrets. In others, programs count on the menu's numbers."""
    parts = game.parts
    if of == PILE and parts.piles[option].holder == SPACE:
        of, option = SPACE, parts.piles[option].owner
    has_names = parts.routes or parts.faces or any(track.row_length for track in parts.tracks.values())
    if of not in (SPACE, NUMBER) or not (has_names or any(v.secret or v.each for v in parts.variables)):
        return ""
    track = parts.tracks.get(parts.spaces[option].track) if of == SPACE else None
    return (track.square(option) if track else "") or str(option) * (option > 0)


def _sides(machine: Machine, seats: Sequence[int], card: int) -> int:
    return reduce(and_, (machine.sight.sides(card, seat) for seat in seats))


def _shown(machine: Machine, seats: Sequence[int], held: Holding) -> str | bool:
    of, value = held.array.type, held.value_in(machine.state)
    if of == CARD and value is not None:
        return machine.wording.card(value, _sides(machine, seats, value))
    return bool(value) if of == YESNO else machine.wording.value(of, value)


def _showing(machine: Machine, seats: Sequence[int], pile: int) -> tuple[str, ...]:
    def shows(*, on_top: bool) -> bool:
        return all(machine.sight.sides_at(pile, seat, on_top=on_top) != NEITHER for seat in seats)

    # Read as they lie, since a look must change nothing: revealing a card would ask the source.
    lying = machine.state.piles[pile]
    cards = lying[::-1] if shows(on_top=False) else lying[-1:] if shows(on_top=True) else []
    return tuple(machine.wording.card(card, _sides(machine, seats, card)) for card in cards)
