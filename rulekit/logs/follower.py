"""The source that answers the engine from a log."""

from collections.abc import Iterator, Sequence

from rulekit.base.diagnostics import suggest
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.logs.cards import Cards
from rulekit.logs.parser import BadLog, Line
from rulekit.logs.pending import Difference, Mismatch, Pending, is_accepted, is_declined, law_of
from rulekit.logs.readings import Reading
from rulekit.logs.values import folded, quoted, shortened
from rulekit.model.types import CARD, PAWN, PILE, YESNO, Type
from rulekit.view.wording import listed

_MOST_LISTED = 8
_UNASKED = {
    "card": "The log has a card that the rules do not draw here.",
    "roll": "The log has a roll where the rules have none.",
    "random": "The log leaves to chance what the rules do not.",
    "choice": "The log has a choice that the rules do not offer here.",
}


def _unasked(line: Line, due: str) -> Mismatch:
    return Mismatch(law_of(line), line, _UNASKED[line.kind], Difference("next", due, str(line)))


class Follower(Source):
    """Raises Mismatch where the log has no answer that the rules allow."""

    def __init__(self, machine: Machine, pending: Pending, reading: Reading) -> None:
        self.machine = machine
        self.pending = pending
        self.values = pending.values
        self.cards = Cards(machine, pending, reading)
        self._put_off: Mismatch | None = None

    def begin(self, lines: Sequence[Line], end: Line) -> None:
        game = self.machine.game
        for line in lines:
            for key, known in (("choice", game.choices), ("die", game.parts.dice)):
                if key in line.data and folded(line.data[key]) not in known:
                    name = shortened(line.data[key])
                    raise BadLog(line.number, f"This game has no {key} `{name}`. {suggest(name, known)}")
        self.pending.begin(lines, end)
        self.cards.turn_begins()

    def finish(self) -> None:
        """Checks that nothing happened in the log's turn that did not happen by the rules."""
        self.cards.marks.check()
        for line in self.pending.lines:
            if not is_declined(line) and not (line.kind == "card" and self.cards.settle(line)):
                raise self._left_over(line)

    def _left_over(self, line: Line) -> Mismatch:
        mismatch, end = _unasked(line, "the end of the turn"), self.pending.end
        if not self.machine.over and end.data.get("turn") != 0:
            hint = f"If it belongs to the next turn, a `turn` line may be missing before line {line.number}."
            mismatch.problem += f"\n{hint}"
        return mismatch

    def cause_of(self, mismatch: Mismatch) -> Mismatch:
        """A choice that was put off, and never fitted, is what went wrong first."""
        put_off = self._put_off
        return put_off if put_off and put_off.line in self.pending.lines else mismatch

    def shuffle(self, cards: list[int]) -> None:
        self.cards.shuffling(cards)

    def reveal(self, request: Reveal) -> int | None:
        return None if self.cards.defers(request) else self.cards.reveal(request)

    def chance(self, request: Chance) -> int:
        kind = "random" if request.name == "random" else "roll"
        for line in self.pending.before_next_choice():
            if line.kind == kind and folded(line.data.get("die", request.name)) == request.name:
                index = self._index(line, kind, request.type, request.options, "Chance cannot give this.")
                self.pending.take(line)
                return index
        if len(set(request.options)) == 1:
            return 0
        wanted = f"a roll of `{request.name}`" if kind == "roll" else f"{request.type} at `random`"
        raise self.pending.missing("roll", wanted)

    def pick(self, request: Pick) -> int | None:
        self.cards.marks.note_arrivals()
        for line in self._answers(request):
            if line.seat in (None, request.seat):
                try:
                    return self._chosen(line, request, request.seat, request.options)
                except Mismatch as mismatch:
                    if not request.optional:
                        raise
                    # The log may have left out a "no" here, and mean a later question.
                    self._put_off = self.cause_of(mismatch)
                    break
            if is_accepted(line):
                if request.optional:
                    self._put_off = self.cause_of(_unasked(line, f"Player {request.seat + 1}'s choice"))
                break
        if request.optional:
            return None
        if self._are_alike(request.type, request.options):
            return 0
        raise self.pending.missing("choice", f"Player {request.seat + 1}'s choice at `{request.choice}`")

    def race(self, request: Race) -> tuple[int, int] | None:
        self.cards.marks.note_arrivals()
        for line in self._answers(request):
            seat = line.seat
            if is_declined(line) and (request.optional or seat not in request.options):
                self.pending.take(line)
                if seat is None:
                    break
            elif seat is None:
                raise BadLog(line.number, f"`{request.choice}` is a race, so its line needs a `player`.")
            elif seat not in request.options:
                problem = f"Player {seat + 1} has no try left in this race, or nothing to choose."
                racers = listed([f"Player {racer + 1}" for racer in request.options], "or")
                raise Mismatch("choice", line, problem, Difference("player", racers, f"Player {seat + 1}"))
            elif (index := self._chosen(line, request, seat, request.options[seat])) is not None:
                return seat, index
        if request.optional:
            return None
        raise self.pending.missing("choice", f"the next player's choice at `{request.choice}`")

    def _answers(self, request: Pick | Race) -> Iterator[Line]:
        """The answers at a choice that come before the next roll, drawn card or other choice.

        Only the parts of one player's decision, such as whom to ask and for what, may come in any order.
        """
        seats = (None, request.seat) if isinstance(request, Pick) and not request.optional else ()
        for line in self.pending.lines[:]:
            if line.kind == "choice":
                if folded(line.data["choice"]) == request.choice:
                    yield line
                elif is_accepted(line) and line.seat not in seats:
                    return
            elif line.kind != "card" or not self.cards.is_look(line):
                return

    def _are_alike(self, of: Type, options: Sequence[int]) -> bool:
        return self.values.read(of, self.values.write(of, options[0])) >= set(options)

    def _chosen(self, line: Line, request: Pick | Race, seat: int, options: Sequence[int]) -> int | None:
        index = self._meant(line, request, seat, options)
        self.pending.take(line)
        return index

    def _meant(self, line: Line, request: Pick | Race, seat: int, options: Sequence[int]) -> int | None:
        value, of = line.data.get("value", True), request.type
        is_an_option = of == YESNO and value is False and False in options
        says_no = is_declined(line) or (of == YESNO and not self.pending.read(line, of, value) & {*options})
        if says_no and request.optional and not is_an_option:
            return None
        if value is True and of != YESNO and self._are_alike(of, options):
            return 0
        what = f"Player {seat + 1} may not {'decline' if says_no else 'choose this'} at `{request.choice}`."
        if "value" not in line.data and of != YESNO:
            raise BadLog(line.number, f"There are several options at `{request.choice}`: give a `value`.")
        return self._index(line, "value", of, options, what, seat=seat)

    def _index(
        self, line: Line, key: str, of: Type, options: Sequence[int], problem: str, *, seat: int | None = None
    ) -> int:
        written = line.data.get(key, True)
        meanings = self.pending.read(line, of, None if written is False and of != YESNO else written)
        if of in (PAWN, PILE) and len(meanings & set(options)) > 1:
            meanings = self.values.own(of, meanings, seat)
            if len(meanings) != 1:
                full = quoted(self.values.write(of, options[0]))
                raise BadLog(line.number, f"{quoted(written)} fits several options. Say whose, as in {full}.")
        piles = self.pending.piles_named(line) if of == CARD else None
        for index, option in enumerate(options):
            if option in meanings and (piles is None or self.machine.state.where[option] in piles):
                return index
        allowed = list(dict.fromkeys(quoted(self.values.write(of, option)) for option in options))
        if len(allowed) > _MOST_LISTED:
            allowed[_MOST_LISTED:] = [f"{len(allowed) - _MOST_LISTED} more"]
        difference = Difference(law_of(line), listed(allowed, "or"), quoted(written))
        raise Mismatch(law_of(line), line, problem, difference)
