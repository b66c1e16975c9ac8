"""The order in which a player gets the options of a choice, and how much shows of each."""

from collections.abc import Sequence
from typing import NamedTuple

from rulekit.engine.card_visibility import BOTH, FRONT, NEITHER
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick
from rulekit.loader.secrets.offers import Offer, dependence, offers
from rulekit.model.game import Game
from rulekit.model.types import CARD


class Offered(NamedTuple):
    at: int
    sides: int
    is_placed: bool


def is_by_lot(game: Game, choice: str) -> bool:
    """Whether the number of options is a secret. Then one stands for them all, and luck says which it is."""
    return choice in dependence(game).by_lot


def is_left_to_lot(game: Game, request: Pick) -> bool:
    """Of several by lot, only the first is asked, or the questions would tell how many there are."""
    return bool(request.several and request.several.chosen) and is_by_lot(game, request.choice)


def may_be_drawn(game: Game, choice: str) -> bool:
    is_unplaced = game.choices[choice] == CARD and offers(game)[choice] in (Offer.BLIND, Offer.UNPLACED)
    return is_unplaced or is_by_lot(game, choice)


def drawn_among(machine: Machine, seat: int, choice: str, options: Sequence[int]) -> Sequence[int]:
    """The options among which luck picks, if one of them is taken: any order would tell something of them."""
    if is_by_lot(machine.game, choice):
        return range(len(options))
    offered = as_offered(machine, (seat,), choice, options) if may_be_drawn(machine.game, choice) else ()
    return sorted(one.at for one in offered if not one.is_placed)


def as_offered(machine: Machine, seats: Sequence[int], choice: str, options: Sequence[int]) -> list[Offered]:
    """As all of `seats` may see them. The rules' own order of cards might tell what they are."""
    if is_by_lot(machine.game, choice):
        return [Offered(0, NEITHER, False)] if options else []
    offer, order = offers(machine.game)[choice], list(range(len(options)))
    if machine.game.choices[choice] != CARD:
        return [Offered(at, NEITHER, offer is not Offer.BLIND) for at in order]
    if offer is Offer.NAMED or (offer is Offer.BY_FACE and len(seats) == 1):
        faces = [card.face for card in machine.game.parts.cards]
        order.sort(key=lambda at: (faces.index(faces[options[at]]), options[at]))
        return [Offered(at, BOTH, False) for at in order]
    order.sort(key=lambda at: machine.sight.place(options[at]))
    if offer is Offer.BLIND:
        return [Offered(at, NEITHER, False) for at in order]
    seen = ((at, machine.sight.sides_for_all(options[at], seats)) for at in order)
    found = (
        Offered(at, sides, True) if sides & FRONT or offer is Offer.PLAIN else Offered(at, NEITHER, False)
        for at, sides in seen
    )
    return sorted(found, key=lambda option: not option.is_placed)
