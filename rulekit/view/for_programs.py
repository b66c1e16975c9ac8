"""The view and the options as the Python API gives them: numbers, names and dictionaries."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import field, frozen

from rulekit.base.errors import InputError
from rulekit.engine.card_visibility import FRONT, SIDES
from rulekit.engine.machine import Machine
from rulekit.engine.offered import as_offered
from rulekit.engine.sources import Pick
from rulekit.engine.steps import Step
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PLAYER, SPACE, TEXT, YESNO, Type
from rulekit.view.build import lookalikes, question_for, view_of
from rulekit.view.data import CardView, Item, PawnView, PileView, ShownValue, TokenView, ValueView
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of
from rulekit.view.wording import Wording, listed

_MOST_NAMED = 12
Fields = dict[str, Any]


@frozen
class SeatOption:
    """No two options of a choice have the same `label`. `value` is None if it declines, or is hidden."""

    label: str
    value: Any = field(default=None, hash=False)
    declines: bool = False

    def __str__(self) -> str:
        return self.label


@frozen
class SeatView:
    """What `seat` may see. Seats count from 1. `story` is what it has been told since it last chose."""

    seat: int
    turn: int
    current: int | None
    shared: Fields
    players: dict[int, Fields]
    spaces: dict[int, Fields]
    others: dict[str, Fields]
    rolled: tuple[Any, ...]
    story: tuple[str, ...]
    choice: str | None = None
    question: str = ""
    chosen: tuple[Any, ...] = ()

    @property
    def mine(self) -> Fields:
        return self.players[self.seat]


class Listed(NamedTuple):
    """`answer` picks it. `number` is how the game stores it, or for a card the first that looks the same.

    A die goes by its face, counting on after the cards. It is None where the option is hidden.
    """

    option: SeatOption
    answer: int | None
    number: int | None


def listed_options(machine: Machine, request: Pick) -> list[Listed]:
    """In the order in which a person gets them, with declining last."""
    words, of, seats = Wording.of(machine), request.type, (request.seat,)
    is_blind = offers(machine.game)[request.choice] is Offer.BLIND
    shown = options_of(machine, seats, request.choice, request.options)
    offered = as_offered(machine, seats, request.choice, request.options) if of == CARD else []
    sides = {one.at: one.sides for one in offered}
    is_lone_yes = of == YESNO and request.optional and len(shown) == 1 and (is_blind or request.options[0])
    is_scattered = of == CARD and len({option.place for option in shown}) > 1
    refusal = "done" if request.several and request.several.chosen else "no" if is_lone_yes else "pass"
    found, times = [], Counter([refusal] * request.optional)
    for option in shown:
        label = option.label + f" ({option.place})" * bool(is_scattered and option.place)
        value: Any
        number: int | None = request.options[option.index]
        if is_lone_yes:
            label, value, number = "yes", True, 1
        elif is_blind:
            value = number = None
        elif of == CARD:
            card, seen = request.options[option.index], sides[option.index]
            number = lookalikes(machine.game, seen)[card]
            face = machine.faces[card] if seen & FRONT else None
            value = _card(words, CardView(option.label, "", False, number, seen, face, state=option.state))
            number = number if face is None else len(words.parts.cards) + face
        else:
            value = _plain(words, of, number)
        times[label] += 1
        label += f" #{times[label]}" * (times[label] > 1)
        found.append(Listed(SeatOption(label, value), option.index, number))
    return found + [Listed(SeatOption(refusal, None, True), None, None)] * request.optional


def answer_for(options: Sequence[Listed], given: object, blame: str) -> int | None:
    """An option may be given by its label."""
    for one in options:
        if given is one.option:
            return one.answer
    for one in options:
        if isinstance(given, str | SeatOption) and given in (one.option, one.option.label):
            return one.answer
    labels = [repr(one.option.label) for one in options[:_MOST_NAMED]]
    labels += [f"{len(options) - _MOST_NAMED:,} more"] * (len(options) > _MOST_NAMED)
    said = repr(given.label if isinstance(given, SeatOption) else given)[:80]
    raise InputError(f"{blame} {said}, which is not an option now. The options are {listed(labels)}.")


def seat_view(machine: Machine, seat: int, request: Pick | None, news: Sequence[Step]) -> SeatView:
    """`request` is what the game waits for, from whichever seat."""
    request = request if request and request.seat == seat else None
    words, view = Wording.of(machine), view_of(machine, (seat,))
    # The view leaves out some counts of 0, which a program must still be able to read.
    holders: dict[tuple[Type, int], Fields] = {
        holder: dict.fromkeys(words.parts.tokens, 0)
        for holder in (*((PLAYER, each) for each in machine.seats), *[(BOX, 0)] * bool(words.parts.tokens))
    }
    for item in view.items:
        _put(words, seat, item, holders.setdefault((item.holder, item.owner), {}))
    players, spaces, others = {}, {}, {}
    for (holder, owner), fields in holders.items():
        if holder == PLAYER:
            players[owner + 1] = fields
        elif holder == SPACE:
            spaces[owner] = fields
        elif holder != GAME:
            others["box" if holder == BOX else words.key(holder, owner)] = fields
    rolled = tuple(_plain(words, words.parts.dice[die].type, face) for die, face in view.rolled)
    story = tuple(
        told.text for told in history_of(machine, news, (seat,)) if told.kind != "rule" or told.speaks
    )
    current = None if view.current is None else view.current + 1
    seen = seat + 1, machine.state.turn, current, holders.get((GAME, 0), {}), players, spaces, others
    if not request:
        return SeatView(*seen, rolled, story)
    question = question_for(machine, seat, request.choice, several=bool(request.several))
    so_far = Pick(
        request.choice, request.type, seat, request.several.chosen if request.several else [], False
    )
    chosen = tuple(one.option.value for one in listed_options(machine, so_far)) if so_far.options else ()
    return SeatView(*seen, rolled, story, request.choice, question, chosen)


def _put(words: Wording, seat: int, item: Item, fields: Fields) -> None:
    match item:
        case ValueView(variable=state):
            value = _plain(words, state.type, item.number)
            if state.type == CARD and not (item.is_idle and state.initial is None):
                value = item.value
            if state.each:
                fields.setdefault(item.name, {})[_plain(words, state.each, item.index)] = value
            else:
                fields[item.name] = value
        case PileView():
            fields[item.name] = [_card(words, card) for card in item.cards]
            if words.parts.piles[item.index].is_known and item.owner == seat:
                fields[f"{item.name}_contents"] = [_card(words, card) for card in item.contents]
        case PawnView() if words.parts.pawns[item.index].ordinal:
            fields.setdefault(item.name, []).append(item.space)
        case PawnView():
            fields[item.name] = item.space
        case TokenView():
            fields[item.name] = item.count
        case ShownValue():
            fields.setdefault(
                item.name, int(item.text) if re.fullmatch(r"-?[0-9]+", item.text) else item.text
            )
        case _:
            fields.setdefault(item.name, True)


def _card(words: Wording, seen: CardView) -> Fields | None:
    """The columns on the sides that show, and what shows of its state and its tokens."""
    parts, named = words.parts, {"label": seen.text}
    cells = ((parts.variables[index], value) for index, value in seen.state)
    state = {variable.name: _plain(words, variable.type, value) for variable, value in cells}
    if seen.face is not None:
        die = parts.faces[seen.face]
        return named | {"face": _plain(words, parts.dice[die.die].type, die.value)} | state
    if seen.like is None:
        return named | state if any(state.values()) else None
    card = parts.cards[seen.like]
    columns = (c for c in parts.card_sets[card.set_name].columns.values() if seen.sides & SIDES[c.side])
    return named | {c.name: _plain(words, c.type, card.cells[c.name]) for c in columns} | state


def _plain(words: Wording, of: Type, value: Any) -> Any:
    if value is None or of in (NUMBER, SPACE, TEXT):
        return value
    if of.item:
        return [_plain(words, of.item, item) for item in value]
    return bool(value) if of == YESNO else value + 1 if of == PLAYER else words.key(of, value)
