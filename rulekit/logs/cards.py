"""Follows another program's shuffles: each card is whichever one its log says."""

from collections import Counter
from collections.abc import Iterator

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Reveal
from rulekit.logs.marks import Marks
from rulekit.logs.parser import Line
from rulekit.logs.pending import Difference, Mismatch, Pending
from rulekit.logs.readings import Reading, is_read_when_dealt
from rulekit.logs.values import Meanings, quoted
from rulekit.model.types import CARD
from rulekit.view.wording import Wording, counted, listed

_FACE_SHOWS = ("up", "front")


class Cards:
    """`dealt` says whether the setup has drawn a shuffled card. If not, the reading makes no difference."""

    def __init__(self, machine: Machine, pending: Pending, reading: Reading) -> None:
        self.machine = machine
        self.state = machine.state
        self.declared = machine.game.parts.piles
        self.pending = pending
        self.reading = reading
        self.marks = Marks(machine)
        self.dealt = False
        self._owner = self.marks.owner
        self._named: int | None = None
        self._late_sources: set[int] = set()
        self._late_targets: set[int] = set()
        # The piles as the turn began, and the pile of each card that was known then.
        self._earlier: list[list[int]] = []
        self._known: dict[int, int] = {}
        self._new: set[int] = set()

    def turn_begins(self) -> None:
        state = self.state
        self._known = {card: pile for card, pile in enumerate(state.where) if not state.unseen[card]}
        self._earlier = [cards[:] for cards in state.piles]
        self._new.clear()

    def shuffling(self, cards: list[int]) -> None:
        """A shuffle hides where cards went. Only one that a player gave up may still be told again."""
        for card in cards:
            pile = self._known.get(card)
            if pile is not None and (self._owner(pile) is None or pile == self.state.where[card]):
                del self._known[card]

    def reveal(self, request: Reveal) -> int:
        if self._named is not None:
            return self._named
        self.marks.note_arrivals()
        onto = request.onto
        for line in self._lines_for(request):
            if (card := self._among(line, request.lying)) is not None:
                self.pending.take(line)
                self._new.add(card)
                if line.seat not in (None, self._owner(request.pile), self._owner(onto)):
                    self.marks.expect(line, card, drawn=onto is not None)
                return card
            if not self._is_repeat(line):
                raise self._not_there(line, request.pile)
        words = Wording.of(self.machine)
        whither = "" if onto is None else f" for {words.pile(onto)}"
        raise self.pending.missing("card", f"a card from {words.pile(request.pile)}{whither}")

    def is_look(self, line: Line) -> bool:
        """Whether a line may only tell of a card that lies there, and not of one that is drawn."""
        return self._is_repeat(line) or any(
            "from" in line.data or self._owner(pile) is not None or self.declared[pile].sight != "down"
            for pile, _ in self._unknown_spots(line)
        )

    def settle(self, line: Line) -> bool:
        """Takes in a card that the rules did not ask for, if it could be seen all the same."""
        if self._is_repeat(line):
            return True
        for pile, index in self._unknown_spots(line):
            self._named = self._among(line, self.state.piles[pile][index])
            if self._named is not None:
                self._new.add(self.machine.reveal(pile, index))
                self._named = None
                return True
        return False

    def defers(self, request: Reveal) -> bool:
        if request.onto is None or self.state.turn:
            return False
        self.dealt = True
        if is_late := self._is_named_late(request.onto):
            self._late_sources.add(request.pile)
            self._late_targets.add(request.onto)
        return is_late

    def _is_named_late(self, pile: int) -> bool:
        late = self.reading.others_late if self._owner(pile) is None else self.reading.players_late
        is_hidden = self.declared[pile].sight not in _FACE_SHOWS
        return late and is_hidden and not is_read_when_dealt(self.machine.game, pile)

    def _copies(self, line: Line) -> Meanings:
        return self.pending.read(line, CARD, line.data["card"])

    def _among(self, line: Line, lying: int) -> int | None:
        """A copy of the line's card that the unknown card `lying` may turn out to be."""
        copies, unseen = self._copies(line), self.state.unseen
        if lying in copies:
            return lying
        return next((card for card in sorted(copies - {None}) if unseen[card] == unseen[lying]), None)

    def _lines_for(self, request: Reveal) -> Iterator[Line]:
        """A player's pile takes the cards marked for it first, and any other pile the unmarked ones."""
        owners = {self._owner(request.pile), self._owner(request.onto)} - {None}
        is_draw = request.onto is not None
        places = {request.pile, request.onto}
        if not is_draw:
            places |= self._late_sources | {p for p in self._late_targets if self._owner(p) is None}
        unmarked_deal = self.reading.unmarked and not self.state.turn
        second_best = []
        for line in self.pending.before_next_choice() if is_draw else self.pending.lines:
            named = self.pending.piles_named(line) if line.kind == "card" else ()
            if named is not None and places.isdisjoint(named):
                continue
            seat = line.seat
            if seat is None and named and len(named) == 1:
                seat = self._owner(min(named))
            if unmarked_deal:
                if line.seat is not None:
                    return
                yield line
            elif (seat in owners) if owners else (seat is None or self._is_in_order(line, request)):
                yield line
            elif seat is None or not owners:
                second_best.append(line)
        yield from second_best

    def _is_in_order(self, line: Line, request: Reveal) -> bool:
        """Whether a marked line keeps its place, though the rules do not say that the card is a player's."""
        if self.reading.players_late and any(self._unknown_spots(line)):
            return False
        if request.onto is None:
            # Rules that look at a face-up pile have put its cards there, and will not hand them out.
            return self.declared[request.pile].sight != "up"
        return self.marks.only_drew(line.seat)

    def _piles_for(self, line: Line) -> Iterator[int]:
        for pile in sorted(self.pending.piles_named(line) or range(len(self.declared))):
            owner = self._owner(pile)
            if line.seat in (None, owner) or (owner is None and self.marks.only_drew(line.seat)):
                yield pile

    def _unknown_spots(self, line: Line) -> Iterator[tuple[int, int]]:
        """The highest unknown card of each pile that the line may tell of, the players' piles first."""
        piles, unseen = self.state.piles, self.state.unseen
        says_whose = line.seat is not None or len(self.pending.piles_named(line) or ()) == 1
        for pile in sorted(self._piles_for(line), key=lambda pile: self._owner(pile) is None):
            cards, sight, is_held = piles[pile], self.declared[pile].sight, self._owner(pile) is not None
            if is_held and not says_whose:
                continue
            if pile in self._late_targets or (is_held and sight in ("owner", "up")):
                spots = [index for index, card in enumerate(cards) if unseen[card]]
                yield from ((pile, index) for index in spots[-1:])
            elif cards and unseen[cards[-1]] and (is_held or sight != "down"):
                yield pile, len(cards) - 1

    def _is_repeat(self, line: Line) -> bool:
        """A card that was known before this turn may be told again when it moves or is looked at."""
        state = self.state
        for card in self._copies(line) - {None}:
            if self._has_moved(card, line.seat):
                return True
            if not state.unseen[card]:
                pile = state.where[card]
                on_top = card in (state.piles[pile][-1], *self._earlier[pile][-1:])
                is_stack = self._owner(pile) is not None and self.declared[pile].sight != "owner"
                if ((on_top and is_stack) or "from" in line.data) and pile in self._piles_for(line):
                    return True
        return False

    def _has_moved(self, card: int, seat: int | None) -> bool:
        if card not in self._known or card in self._new:
            return False
        old, new = self._known[card], self.state.where[card]
        owners = {self._owner(old), self._owner(new)} - {None}
        if seat not in (None, *(owners or [self.state.current])):
            return False
        if old != new or self.state.unseen[card]:
            return True
        # Within one pile a card has moved if it now lies under one that it lay above.
        cards, earlier = self.state.piles[new], self._earlier[new]
        below = set(earlier[: earlier.index(card)])
        return any(other in below for other in cards[cards.index(card) + 1 :])

    def _not_there(self, line: Line, pile: int) -> Mismatch:
        words, copies = Wording.of(self.machine), self._copies(line) - {None}
        card, source = quoted(line.data["card"]), words.pile(pile)
        places = Counter(self.state.where[copy] for copy in copies)
        lying = listed([f"{count} in {words.pile(place)}" for place, count in sorted(places.items())])
        problem = f"The card {card} cannot come from {source} now."
        if copies:
            problem += f" The game has {counted(len(copies), 'copy', 'copies')} of it: {lying}."
        difference = Difference("card", f"one that is left in {source}", card)
        return Mismatch("card", line, problem, difference, cause="a card that is not left")
