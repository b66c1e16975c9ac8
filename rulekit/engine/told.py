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
from rulekit.model.types import CARD, PAWN, PILE, PLAYER, YESNO, Type


class ToldPiles(Piles):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator.state, narrator.words)
        self.narrator = narrator
        self.declared = narrator.game.parts.piles

    def shuffle(self, pile: int) -> None:
        super().shuffle(pile)
        self.narrator.tell(
            "shuffle", ("shuffle", self.wording.key(PILE, pile)), f"{self.wording.pile(pile)} is shuffled"
        )

    def _event(self, cards: Iterable[int], target: int, under: bool) -> tuple[str, ...]:
        key = self.wording.key
        return "under" if under else "onto", key(PILE, target), *(key(CARD, card) for card in cards)

    def draw(self, source: int, target: int) -> int:
        return self._told_draw(source, target, under=False)

    def draw_under(self, source: int, target: int) -> int:
        return self._told_draw(source, target, under=True)

    def _told_draw(self, source: int, target: int, *, under: bool) -> int:
        if not self.piles[source]:
            self.refill(source)
        earlier = self.narrator.glimpse(self.reveal(source, -1, target))
        drawn = (super().draw_under if under else super().draw)(source, target)
        card, event = self.narrator.glimpse(drawn, earlier), self._event([drawn], target, under)
        words, giver, taker = self.wording, self.declared[source], self.declared[target]
        tell = self.narrator.tell
        if source == target:
            if under and len(self.piles[target]) > 1:
                tell("draw", event, card, f" goes to the bottom of {words.pile(target)}")
        elif taker.holder == PLAYER and (giver.holder != PLAYER or giver.owner != taker.owner):
            verb = "draws" if self.state.turn else "is dealt"
            tell("draw", event, f"{words.player(taker.owner)} {verb} ", card, f" from {words.pile(source)}")
        elif giver.holder == PLAYER:
            self._laid(event, giver.owner, card, target)
        elif self.state.turn and self.state.yet_to_play:
            # Between rounds, as in the setup, it is nobody's turn.
            tell("draw", event, f"{self.narrator.actor} draws ", card, f" onto {words.pile(target)}")
        else:
            tell("draw", event, card, f" goes from {words.pile(source)} to {words.pile(target)}")
        return drawn

    def put(self, card: int, target: int, under: bool) -> None:
        source, earlier = self.where[card], self.narrator.glimpse(card)
        stays = source == target and self.piles[target][0 if under else -1] == card
        super().put(card, target, under)
        if stays:
            return
        glimpse, giver = self.narrator.glimpse(card, earlier), self.declared[source]
        event = self._event([card], target, under)
        if giver.sight == "owner" and self.declared[target].sight not in ("down", "owner") and not under:
            self._laid(event, giver.owner, glimpse, target)
        else:
            self._went(event, {source}, target, under, glimpse, " goes")

    def _laid(self, event: Sequence[str], seat: int, card: Glimpse, target: int) -> None:
        words, pile = self.wording, self.declared[target]
        is_own = (pile.holder, pile.owner) == (PLAYER, seat)
        place = f"their {words.label(pile.name)}" if is_own else words.pile(target)
        self.narrator.tell("draw", event, f"{words.player(seat)} lays ", card, f" on {place}")

    def put_pile(self, source: int, target: int, under: bool) -> None:
        cards = self.piles[source]
        count = len(cards) if source != target else 0
        if count == 1 and cards[0] not in self.unseen:
            self.state.spend(1)
            self.put(cards[0], target, under)
        else:
            super().put_pile(source, target, under)
            self._several_went(count, {source}, target, under)

    def put_cards(self, cards: Sequence[int], target: int, under: bool) -> None:
        arriving = {card: self.where[card] for card in cards if self.where[card] != target}
        before = self.piles[target][:]
        super().put_cards(cards, target, under)
        if arriving:
            self._several_went(len(arriving), set(arriving.values()), target, under)
        elif len(set(cards)) < len(before) and before != self.piles[target]:
            self._several_went(len(set(cards)), {target}, target, under)

    def _several_went(self, count: int, sources: set[int], target: int, under: bool) -> None:
        if count:
            event = "all_under" if under else "all_onto", self.wording.key(PILE, target), str(count)
            self._went(event, sources, target, under, counted(count, "card goes", "cards go"))

    def _went(
        self, event: Sequence[str], sources: set[int], target: int, under: bool, *what: str | Glimpse
    ) -> None:
        origin = f" from {self.wording.pile(min(sources))}" if len(sources) == 1 else ""
        way = f"{origin} {'under' if under else 'to'}"
        if sources == {target}:
            way = f" to the {'bottom' if under else 'top'} of"
        self.narrator.tell("cards", event, *what, f"{way} {self.wording.pile(target)}")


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
            event = "stay", words.key(PAWN, pawn), str(space)
            self.narrator.tell(
                "move", event, f"{words.pawn(pawn)} stays on {words.space(space)}", spaces=(space,)
            )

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
            words, place = self.narrator.words, len(self.state.finished)
            event = "finish", words.key(PLAYER, seat)
            self.narrator.tell("finish", event, f"{words.player(seat)} finishes, in place {place}")

    def win(self, seats: Iterable[int]) -> NoReturn:
        winners = sorted(set(seats))
        names = listed([self.narrator.words.player(seat) for seat in winners]) or "nobody"
        event = "end", *(self.narrator.words.key(PLAYER, seat) for seat in winners)
        self.narrator.tell("end", event, f"{names} {'win' if len(winners) > 1 else 'wins'}")
        super().win(winners)


class ToldAsker(Asker):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator.state)
        self.narrator = narrator

    def roll(self, die: Chance) -> int:
        value = super().roll(die)
        lead = "chance picks " if die.name == "random" else f"{self.narrator.actor} rolls "
        event = "roll", die.name, self.narrator.words.key(die.type, value)
        self.narrator.tell("roll", event, lead, self.narrator.shown(die.type, value))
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
            self.narrator.tell("choice", ("nobody", choice), "nobody reacts")

    def _chose(self, seat: int, choice: str, of: Type, option: int | None) -> None:
        who, what = self.narrator.words.player(seat), self.narrator.words.label(choice)
        key = self.narrator.words.key
        event = "choice", choice, key(PLAYER, seat), *([] if option is None else [key(of, option)])
        if option is None:
            self.narrator.tell("decline", event, f'{who} says no to "{what}"')
        elif of == YESNO and option:
            self.narrator.tell("choice", event, f'{who} chooses "{what}"')
        else:
            self.narrator.tell("choice", event, f'{who} chooses "{what}": ', self.narrator.shown(of, option))
