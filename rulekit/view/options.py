"""The options of a choice, as those who choose may see them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from rulekit.engine.card_visibility import FRONT
from rulekit.engine.machine import Machine
from rulekit.engine.offered import as_offered, is_by_lot
from rulekit.loader.secrets.offers import Offer, dependence, offers
from rulekit.model.components import Components
from rulekit.model.game import Game
from rulekit.model.types import CARD, NUMBER, PAWN, PILE, PLAYER, SPACE, Type
from rulekit.view.card_marks import marks_of, shown_state, with_marks
from rulekit.view.data import CardState, Option
from rulekit.view.hands import sorted_hand
from rulekit.view.wording import Wording

_VALUES_KEPT = 1_024


def options_of(machine: Machine, seats: Sequence[int], choice: str, options: Sequence[int]) -> list[Option]:
    """As all of `seats` may see them. Not even their order tells any more."""
    words, parts, of = Wording.of(machine), machine.game.parts, machine.game.choices[choice]
    offered = as_offered(machine, seats, choice, options)
    if is_by_lot(machine.game, choice):
        return [Option(found.at, "a hidden option, drawn by lot") for found in offered]
    if offers(machine.game)[choice] is Offer.BLIND:
        return [Option(found.at, f"hidden option {number}") for number, found in enumerate(offered, 1)]

    is_card, is_pawn, known = of == CARD, of == PAWN, _described(machine.game, of, tuple(machine.names))

    @cache
    def hand(pile: int) -> list[int]:
        sides = partial(machine.sight.sides_for_all, seats=seats)
        return sorted_hand(machine.game, machine.state, pile, sides)

    def lying(card: int) -> tuple[int, int]:
        """Its pile, and where the view has it there."""
        pile, depth = machine.sight.place(card)
        return pile, hand(pile).index(card) if hand(pile) else depth

    def option(at: int, sides: int, is_placed: bool) -> Option:
        value = options[at]
        if not is_card:
            label, name, thing = known(value)
            return Option(at, label, words.space(machine.state.pawns[value]) if is_pawn else "", name, thing)
        state: CardState = ()
        if parts.card_variables:
            # To name a card is not to see it, and its tokens would tell where it lies.
            sight = machine.sight.sides_for_all(value, seats)
            is_named = choice in dependence(machine.game).from_sets
            shows_front = bool(sides & FRONT and (sight & FRONT or not is_named))
            state = shown_state(
                parts,
                machine.state,
                value,
                front=shows_front,
                tokens=is_placed or bool(sight & sides & FRONT),
            )
        marks, printed = marks_of(words, state), words.besides_name(value) if sides & FRONT else ""
        if not is_placed:
            return Option(at, with_marks(words.card(value, sides), marks), state=state, printed=printed)
        pile, depth = lying(value)
        name, thing = _name_and_thing(parts, PILE, pile)
        thing = thing if parts.piles[pile].holder == SPACE else f"card {pile} {depth}"
        if sides:
            return Option(
                at, with_marks(words.card(value, sides), marks), words.pile(pile), name, thing, state, printed
            )
        return Option(
            at, with_marks(f"card {depth + 1} of {words.pile(pile)}", marks), "", name, thing, state
        )

    if of == CARD:
        placed = sorted((one for one in offered if one.is_placed), key=lambda one: lying(options[one.at]))
        return [option(*one) for one in (*placed, *(one for one in offered if not one.is_placed))]
    found = [option(*one) for one in offered]
    # Squares go by column, so that each keeps its place as a grid fills up.
    return sorted(found, key=lambda o: o.name[:1] * o.name[:1].isalpha())


@lru_cache(maxsize=32)
def _described(game: Game, of: Type, names: tuple[str, ...]) -> Callable[[int], tuple[str, str, str]]:
    """A value's label, name and thing, which are the same in every position unless it is a card."""
    words = Wording(game, names=names)
    return lru_cache(_VALUES_KEPT)(
        lambda value: (words.value(of, value), *_name_and_thing(game.parts, of, value))
    )


def is_for_chooser_alone(game: Game, choice: str) -> bool:
    """Whether its options show cards that the others may not see, even if the view does not."""
    return offers(game)[choice] is Offer.BY_FACE


def _name_and_thing(parts: Components, of: Type, value: int) -> tuple[str, str]:
    """A number or a space is called by itself, and a pile by its square if it lies on one."""
    name = str(value) if of in (SPACE, NUMBER) else ""
    if of == PILE and parts.piles[value].holder == SPACE:
        of, value = SPACE, parts.piles[value].owner
    if of == SPACE and (track := parts.tracks.get(parts.spaces[value].track)):
        name = track.square(value) or name
    return name, thing_of(of, value)


def thing_of(of: Type, value: int) -> str:
    return f"{of.name} {value}" if of in (SPACE, PILE, PAWN, PLAYER) else f"key {of.name} {value}"
