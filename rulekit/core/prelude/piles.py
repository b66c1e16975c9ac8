"""Cards and piles. A pile's top card is its last.

A host may leave a shuffle open, and say which card is which only as the rules come to see each. Laws, bots
and reports do not ask it: they read the cards as they lie.
"""

from typing import Any

from rulekit.base import limits
from rulekit.core.prelude.budget import spend
from rulekit.core.prelude.knowledge import forget_pile, note_arriving, note_leaving, swap_known
from rulekit.core.prelude.primitives import (
    FROM_SETS,
    KNOWN_PILES,
    NAMES,
    NONE,
    OPEN,
    REMEMBERS,
    SEES_OPEN,
    RaisedFault,
    backwards,
    distinct,
    host,
    joined,
    ordered,
    rules,
    state,
    tell,
)
from rulekit.core.state import EVERY_CARD, NO_CARD, TOP_CARD


def shuffle(pile: int, site: int) -> None:
    spend(len(state.piles[pile]) * limits.STEP_COST, site)
    # Sorted first, so that a shuffle never depends on an order that nobody has seen.
    state.piles[pile] = ordered(state.piles[pile])
    is_open = host.shuffle(state.piles[pile])
    if OPEN and is_open:
        state.open_shuffles += 1
        for card in state.piles[pile]:
            state.unseen[card] = state.open_shuffles
    if REMEMBERS:
        forget_pile(pile)
    tell("shuffle", pile)


def reveal(pile: int, index: int, onto: int) -> None:
    """The host may swap the unseen card at `index` for any other of the same shuffle."""
    lying = state.piles[pile][index]
    card = host.reveal(pile, lying, onto)
    if card != NONE:
        home = state.where[card]
        state.piles[home][state.piles[home].index(card)] = lying
        state.piles[pile][index] = card
        state.where[lying] = home
        state.where[card] = pile
        state.unseen[card] = 0
        if REMEMBERS and SEES_OPEN:
            swap_known(card, lying)


def top(pile: int, revealing: bool) -> int:
    if len(state.piles[pile]) == 0:
        return NONE
    if revealing and OPEN and state.open_shuffles > 0 and state.unseen[state.piles[pile][-1]] > 0:
        reveal(pile, len(state.piles[pile]) - 1, NONE)
    return state.piles[pile][-1]


def bottom(pile: int, revealing: bool) -> int:
    if len(state.piles[pile]) == 0:
        return NONE
    if revealing and OPEN and state.open_shuffles > 0 and state.unseen[state.piles[pile][0]] > 0:
        reveal(pile, 0, NONE)
    return state.piles[pile][0]


def cards_in(pile: int, revealing: bool, site: int) -> list[int]:
    """From the top down."""
    spend(len(state.piles[pile]), site)
    if revealing and OPEN and state.open_shuffles > 0:
        reveal_all(pile)
    return backwards(state.piles[pile])


def reveal_all(pile: int) -> None:
    size = len(state.piles[pile])
    for depth in range(1, size + 1):
        if state.unseen[state.piles[pile][size - depth]] > 0:
            reveal(pile, size - depth, NONE)


def lay(card: int, target: int, under: bool) -> None:
    if under:
        state.piles[target] = joined([card], state.piles[target])
    else:
        state.piles[target].append(card)
    state.where[card] = target


def refill(pile: int, site: int) -> None:
    rules.runs_out(pile, site)
    if len(state.piles[pile]) == 0:
        raise RaisedFault(site, "empty", pile)


def draw(source: int, target: int, under: bool, site: int) -> int:
    if len(state.piles[source]) == 0:
        refill(source, site)
    if OPEN and state.open_shuffles > 0 and state.unseen[state.piles[source][-1]] > 0:
        reveal(source, len(state.piles[source]) - 1, target)
    card = state.piles[source][-1]
    tell("moving", [card], target)
    if REMEMBERS:
        note_leaving(card, target, not under or len(state.piles[target]) == 0)
        note_arriving(card, target, not under or len(state.piles[target]) == 0)
    state.piles[source].pop()
    lay(card, target, under)
    tell("draw", card, source, target, under)
    return card


def draw_several(count: int, source: int, target: int, under: bool, site: int) -> None:
    spend(min(max(0, count), limits.WORK_PER_TURN) * limits.STEP_COST, site)
    for _ in range(0, count):
        draw(source, target, under, site)


def put(card: int, target: int, under: bool) -> None:
    tell("moving", [card], target)
    if REMEMBERS:
        note_leaving(card, target, not under or len(state.piles[target]) == 0)
        note_arriving(card, target, not under or len(state.piles[target]) == 0)
    state.piles[state.where[card]].remove(card)
    if OPEN:
        state.unseen[card] = 0
    lay(card, target, under)
    tell("put", card, target, under)


def put_pile(source: int, target: int, under: bool, site: int) -> None:
    if len(state.piles[source]) > 0 and source != target:
        spend(len(state.piles[source]), site)
        cards = joined(state.piles[source], [])
        tell("moving", cards, target)
        if REMEMBERS:
            forget_pile(source)
            note_all_arriving(cards, target, under)
        state.piles[source] = []
        lay_all(cards, target, under)
        tell("put_pile", target, under)


def put_cards(listed: list[int], target: int, under: bool, site: int) -> None:
    """The first of those listed ends up highest."""
    spend(len(listed), site)
    cards = backwards(distinct(listed))
    tell("moving", cards, target)
    if REMEMBERS:
        for card in cards:
            note_leaving(card, target, card == cards[-1] and (not under or len(state.piles[target]) == 0))
        note_all_arriving(cards, target, under)
    take_out(cards)
    lay_all(cards, target, under)
    tell("put_cards", target, under)


def take_out(cards: list[int]) -> None:
    """They lie nowhere until they are laid. The solver has its own account of this, in `smt/piles.py`."""
    homes = []
    last_home = NONE
    for card in cards:
        if state.where[card] != last_home:
            last_home = state.where[card]
            homes.append(last_home)
        state.where[card] = NONE
        if OPEN:
            state.unseen[card] = 0
    for home in distinct(homes):
        staying = []
        if len(homes) > 1 or len(state.piles[home]) > len(cards):
            for card in state.piles[home]:
                if state.where[card] != NONE:
                    staying.append(card)
        state.piles[home] = staying


def note_all_arriving(cards: list[int], target: int, under: bool) -> None:
    for card in cards:
        note_arriving(card, target, card == cards[-1] and (not under or len(state.piles[target]) == 0))


def lay_all(cards: list[int], target: int, under: bool) -> None:
    for card in cards:
        state.where[card] = target
    state.piles[target] = joined(cards, state.piles[target]) if under else joined(state.piles[target], cards)


def look(card: int, viewer: int, is_back: bool, site: int) -> None:
    """A bot's only way to a side of a card. `given` says where that side is shown."""
    pile = state.where[card]
    shown = state.given[pile][viewer]
    if shown != EVERY_CARD and (shown == NO_CARD or state.piles[pile][-1] != card):
        raise RaisedFault(site, "hidden", is_back, pile, state.piles[pile][-1] == card)


def look_or_recall(card: int, viewer: int, is_back: bool, site: int) -> int:
    if card >= state.card_count:
        return card % state.card_count
    look(card, viewer, is_back, site)
    return card


def look_at_state(card: int, viewer: int, site: int) -> int:
    """A card that is only remembered or named may have changed since, which would tell where it lies."""
    if card >= 2 * state.card_count and not FROM_SETS:
        return card - 2 * state.card_count
    if card >= state.card_count:
        raise RaisedFault(site, "changed")
    look(card, viewer, False, site)
    return card


def look_at_tokens(card: int, viewer: int, is_by_place: bool, site: int) -> int:
    if card >= state.card_count:
        raise RaisedFault(site, "changed")
    if not is_by_place:
        look(card, viewer, False, site)
    return card


def as_known(cards: list[int], viewer: int) -> list[int]:
    """The cards of a pile that is known to its owner. A bot gets them as it does remembered ones."""
    found = []
    for card in ordered(cards):
        found.append(card if viewer == NONE else card + state.card_count)
    return found


def by_face(card: int, viewer: int) -> int:
    """What a bot gets for an option that shows its face. See `knowledge`."""
    if card == NONE:
        return NONE
    pile = state.where[card]
    shown = state.front_shown[pile][viewer]
    if shown == EVERY_CARD or (shown == TOP_CARD and state.piles[pile][-1] == card):
        return card
    return card + 2 * state.card_count


def identify(card: int, viewer: int, site: int) -> int:
    """The card itself, for a bot to compare."""
    if card == NONE:
        return NONE
    if card >= 2 * state.card_count:
        return card - 2 * state.card_count
    recognise(card, 0, viewer, site)
    return card


def lies_in(card: int, pile: int, viewer: int, site: int) -> bool:
    """Of a card that shows its face and not its place, a bot can tell that only for a pile that it sees."""
    if card >= 2 * state.card_count and state.front_shown[pile][viewer] != EVERY_CARD:
        raise RaisedFault(site, "whereabouts")
    card = identify(card, viewer, site)
    return state.where[card] == pile


def is_among(card: int, cards: list[int], viewer: int, site: int) -> bool:
    """The same for a list, all of whose cards it must see."""
    if card != NONE and card >= 2 * state.card_count:
        recognise(cards, 1, viewer, site)
    card = identify(card, viewer, site)
    return card in cards


def recognise(cards: Any, depth: int, viewer: int, site: int) -> None:
    """Telling one card from another takes as much as reading its front. `cards` are lists to that depth."""
    if cards == NONE:
        return
    if depth == 0:
        if (REMEMBERS or NAMES or KNOWN_PILES) and cards >= state.card_count:
            raise RaisedFault(site, "recalled")
        look(cards, viewer, False, site)
    else:
        for inner in cards:
            recognise(inner, depth - 1, viewer, site)
