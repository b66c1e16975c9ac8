"""The engine's moving parts, each made to tell the narrator what it does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn

from rulekit.engine.asking import Asker
from rulekit.engine.movement import Board, Walker
from rulekit.engine.narration import Glimpse, Narrator
from rulekit.engine.piles import Piles
from rulekit.engine.sources import Chance, Pick
from rulekit.engine.turns import Turns
from rulekit.engine.wording import counted, listed
from rulekit.model.types import PLAYER, YESNO, Type


class ToldPiles(Piles):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator.state, narrator.words)
        self.narrator = narrator
        self.declared = narrator.game.parts.piles

    def shuffle(self, pile: int) -> None:
        super().shuffle(pile)
        self.narrator.tell("shuffle", f"{self.wording.pile(pile)} is shuffled")

    def draw(self, source: int, target: int) -> int:
        return self._told_draw(super().draw, source, target)

    def draw_under(self, source: int, target: int) -> int:
        return self._told_draw(super().draw_under, source, target)

    def _told_draw(self, draw: Callable[[int, int], int], source: int, target: int) -> int:
        if not self.piles[source]:
            self.refill(source)
        earlier = self.narrator.glimpse(self.reveal(source, -1, target))
        card = self.narrator.glimpse(draw(source, target), earlier)
        words, giver, taker = self.wording, self.declared[source], self.declared[target]
        if taker.holder == PLAYER and (giver.holder != PLAYER or giver.owner != taker.owner):
            verb = "draws" if self.state.turn else "is dealt"
            self.narrator.tell(
                "draw", f"{words.player(taker.owner)} {verb} ", card, f" from {words.pile(source)}"
            )
        elif giver.holder == PLAYER:
            self._laid(giver.owner, card, target)
        elif self.state.turn and self.state.yet_to_play:
            # Between rounds, as in the setup, it is nobody's turn.
            self.narrator.tell("draw", f"{self.narrator.actor} draws ", card, f" onto {words.pile(target)}")
        else:
            self.narrator.tell("draw", card, f" goes from {words.pile(source)} to {words.pile(target)}")
        return card.card

    def put(self, card: int, target: int, under: bool) -> None:
        source, earlier = self.where[card], self.narrator.glimpse(card)
        super().put(card, target, under)
        glimpse, giver = self.narrator.glimpse(card, earlier), self.declared[source]
        if giver.sight == "owner" and self.declared[target].sight not in ("down", "owner") and not under:
            self._laid(giver.owner, glimpse, target)
        else:
            self._went([source], target, under, glimpse, " goes")

    def _laid(self, seat: int, card: Glimpse, target: int) -> None:
        words, pile = self.wording, self.declared[target]
        is_own = (pile.holder, pile.owner) == (PLAYER, seat)
        place = f"their {words.label(pile.name)}" if is_own else words.pile(target)
        self.narrator.tell("draw", f"{words.player(seat)} lays ", card, f" on {place}")

    def put_pile(self, source: int, target: int, under: bool) -> None:
        cards = self.piles[source]
        if len(cards) == 1 and cards[0] not in self.unseen and source != target:
            self.put(cards[0], target, under)
        elif (count := len(cards)) and source != target:
            super().put_pile(source, target, under)
            self._went([source], target, under, counted(count, "card goes", "cards go"))

    def put_cards(self, cards: Sequence[int], target: int, under: bool) -> None:
        sources = {self.where[card] for card in cards}
        super().put_cards(cards, target, under)
        if cards:
            self._went(sorted(sources), target, under, counted(len(set(cards)), "card goes", "cards go"))

    def _went(self, sources: list[int], target: int, under: bool, *what: str | Glimpse) -> None:
        origin = f" from {self.wording.pile(sources[0])}" if len(sources) == 1 else ""
        self.narrator.tell(
            "cards", *what, f"{origin} {'under' if under else 'to'} {self.wording.pile(target)}"
        )


class ToldWalker(Walker):
    def __init__(self, narrator: Narrator, board: Board) -> None:
        super().__init__(board, narrator.state)
        self.narrator = narrator

    def _told(self, verb: str, action: Callable[[int, int], None], pawn: int, amount: int) -> None:
        self.narrator.catch_up()
        self.narrator.verb = verb
        action(pawn, amount)
        self.narrator.catch_up()

    def move(self, pawn: int, steps: int) -> None:
        moves = self.moves[pawn]
        self._told("moves" if steps > 0 else "moves back", super().move, pawn, steps)
        if steps and self.moves[pawn] == moves:
            words, space = self.narrator.words, self.pawns[pawn]
            self.narrator.tell("move", f"{words.pawn(pawn)} stays on {words.space(space)}", spaces=(space,))

    def jump(self, pawn: int, space: int) -> None:
        self._told("jumps", super().jump, pawn, space)

    def place(self, pawn: int, space: int) -> None:
        self._told("is sent", super().place, pawn, space)


class ToldTurns(Turns):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator.state)
        self.narrator = narrator
        self.begins = narrator.turn_begins

    def finish(self, seat: int) -> None:
        if seat not in self.state.finished:
            super().finish(seat)
            place = len(self.state.finished)
            self.narrator.tell("finish", f"{self.narrator.words.player(seat)} finishes, in place {place}")

    def win(self, seats: Iterable[int]) -> NoReturn:
        winners = sorted(set(seats))
        names = listed([self.narrator.words.player(seat) for seat in winners]) or "nobody"
        self.narrator.tell("end", f"{names} {'win' if len(winners) > 1 else 'wins'}")
        super().win(winners)


class ToldAsker(Asker):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator.state)
        self.narrator = narrator

    def roll(self, die: Chance) -> int:
        value = super().roll(die)
        lead = "chance picks " if die.name == "random" else f"{self.narrator.actor} rolls "
        self.narrator.tell("roll", lead, self.narrator.shown(die.type, value))
        return value

    def choose(self, request: Pick) -> int | None:
        self.narrator.catch_up()
        option = super().choose(request)
        if request.options:
            self._chose(request.seat, request.choice, request.type, option)
        return option

    def race(
        self,
        choice: str,
        of: Type,
        optional: bool,
        racers: Sequence[int],
        options_of: Callable[[int], Sequence[int]],
    ) -> Iterator[tuple[int, int]]:
        self.narrator.catch_up()
        acted = False
        for seat, option in super().race(choice, of, optional, racers, options_of):
            self._chose(seat, choice, of, option)
            acted = True
            yield seat, option
        if not acted:
            self.narrator.tell("choice", "nobody reacts")

    def _chose(self, seat: int, choice: str, of: Type, option: int | None) -> None:
        who, what = self.narrator.words.player(seat), self.narrator.words.label(choice)
        if option is None:
            self.narrator.tell("decline", f'{who} says no to "{what}"')
        elif of == YESNO and option:
            self.narrator.tell("choice", f'{who} chooses "{what}"')
        else:
            self.narrator.tell("choice", f'{who} chooses "{what}": ', self.narrator.shown(of, option))
