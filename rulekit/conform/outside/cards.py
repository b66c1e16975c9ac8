"""Follows another program's shuffles: each card is whichever one its log says."""

from collections import Counter
from collections.abc import Iterator

from rulekit.conform.outside.lines import Line
from rulekit.conform.outside.pending import Difference, Mismatch, Pending
from rulekit.conform.outside.values import Meanings, quoted
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Reveal
from rulekit.engine.wording import counted, listed
from rulekit.model.types import CARD, PLAYER

_FACE_SHOWS = ("up", "front")


class Cards:
    """With `late`, the log names a card that is dealt out of sight only when it is first looked at."""

    def __init__(self, machine: Machine, pending: Pending, *, late: bool) -> None:
        self.machine = machine
        self.state = machine.state
        self.declared = machine.game.parts.piles
        self.pending = pending
        self.late = late
        self._stand_in: tuple[int, list[int]] | None = None
        self._named: int | None = None
        self._earlier: list[list[int]] = []
        self._new: set[int] = set()

    def turn_begins(self) -> None:
        self.forget_stand_in()
        self._earlier = [cards[:] for cards in self.state.piles]
        self._new.clear()

    def forget_stand_in(self) -> None:
        """The card that was dealt in place of an unnamed one is unknown again."""
        if self._stand_in:
            card, group = self._stand_in
            group.append(card)
            self.state.unseen[card] = group
            self._stand_in = None

    def reveal(self, request: Reveal) -> int:
        if self._named is not None:
            return self._named
        self.forget_stand_in()
        onto = request.onto
        if self.late and not self.state.turn and onto is not None and not self._shows_face(onto):
            self._stand_in = request.lying, self.state.unseen[request.lying]
            return request.lying
        line = None
        for line in self._lines_for(request):
            if (card := self._among(line, request.lying)) is not None:
                self.pending.take(line)
                self._new.add(card)
                return card
            if not self._is_repeat(line):
                break
        if line:
            raise self._not_there(line, request.pile)
        words = self.machine.wording
        whither = f" for {words.pile(onto)}" if onto is not None and self._owner(onto) is not None else ""
        raise self.pending.missing("card", f"a card from {words.pile(request.pile)}{whither}")

    def is_look(self, line: Line) -> bool:
        """Whether a line may only tell of a card that lies there, and not of one that is drawn."""
        return self._is_repeat(line) or next(self._unknown_spots(line), None) is not None

    def settle(self, line: Line) -> bool:
        """Takes in a card that the rules did not ask for, if it could be seen all the same."""
        if self._is_repeat(line):
            return True
        for pile, index in self._unknown_spots(line):
            self._named = self._among(line, self.state.piles[pile][index])
            if self._named is not None:
                self.machine.piles.reveal(pile, index)
                self._named = None
                return True
        return False

    def _shows_face(self, pile: int) -> bool:
        return self.declared[pile].sight in _FACE_SHOWS

    def _owner(self, pile: int | None) -> int | None:
        return (
            self.declared[pile].owner if pile is not None and self.declared[pile].holder == PLAYER else None
        )

    def _copies(self, line: Line) -> Meanings:
        return self.pending.read(line, CARD, line.data["card"])

    def _among(self, line: Line, lying: int) -> int | None:
        """A copy of the line's card that the unknown card `lying` may turn out to be."""
        copies, unseen = self._copies(line), self.state.unseen
        if lying in copies:
            return lying
        return next((card for card in sorted(copies) if unseen.get(card) is unseen[lying]), None)

    def _lines_for(self, request: Reveal) -> Iterator[Line]:
        """Among a player's piles `player` tells whose card it is. Elsewhere it may only say who drew."""
        owners = {self._owner(request.pile), self._owner(request.onto)} - {None}
        doubtful = []
        for line in self.pending.lines:
            if line.kind == "card" and request.pile in (self.pending.piles_named(line) or [request.pile]):
                if line.seat is None or line.seat in owners or not (owners or self._has_unknown(line.seat)):
                    yield line
                elif not owners:
                    doubtful.append(line)
        yield from doubtful

    def _has_unknown(self, seat: int) -> bool:
        return self.late and any(self._owner(self.state.where[card]) == seat for card in self.state.unseen)

    def _piles_for(self, line: Line) -> Iterator[int]:
        for pile in sorted(self.pending.piles_named(line) or range(len(self.declared))):
            if line.seat is None or self._owner(pile) in (line.seat, None):
                yield pile

    def _unknown_spots(self, line: Line) -> Iterator[tuple[int, int]]:
        """The highest unknown card of each player's pile, and then each unknown top card that shows."""
        piles, unseen = self.state.piles, self.state.unseen
        for pile in sorted(self._piles_for(line), key=lambda pile: self._owner(pile) is None):
            cards = piles[pile]
            if self._owner(pile) is not None:
                spots = [index for index, card in enumerate(cards) if card in unseen]
                yield from ((pile, index) for index in spots[-1:])
            elif cards and cards[-1] in unseen and self.declared[pile].sight != "down":
                yield pile, len(cards) - 1

    def _is_repeat(self, line: Line) -> bool:
        """A card that was known before this turn may be told again when it moves or is looked at."""
        state = self.state
        for card in self._copies(line):
            if card is None or card in state.unseen:
                continue
            pile = state.where[card]
            cards, owner = state.piles[pile], self._owner(pile)
            index = cards.index(card)
            if card not in self._new and self._earlier[pile][index : index + 1] != [card]:
                return True
            tops = (cards[-1], *self._earlier[pile][-1:])
            tops_a_stack = owner is not None and card in tops and self.declared[pile].sight != "owner"
            if (tops_a_stack or "from" in line.data) and pile in self._piles_for(line):
                return True
        return False

    def _not_there(self, line: Line, pile: int) -> Mismatch:
        words, copies = self.machine.wording, self._copies(line) - {None}
        card, source = quoted(line.data["card"]), words.pile(pile)
        places = Counter(self.state.where[copy] for copy in copies)
        lying = listed([f"{count} in {words.pile(place)}" for place, count in sorted(places.items())])
        problem = f"The card {card} cannot come from {source} now."
        if copies:
            problem += f" The game has {counted(len(copies), 'copy', 'copies')} of it: {lying}."
        return Mismatch("card", line, problem, Difference("card", f"one that is left in {source}", card))
