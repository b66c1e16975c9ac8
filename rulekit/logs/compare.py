"""Compares the state that a log reports with the state by the rules."""

from collections.abc import Iterator
from typing import Any

from rulekit.base.diagnostics import suggest
from rulekit.engine.holdings import owners
from rulekit.engine.state import State
from rulekit.logs.fields import Field, state_fields
from rulekit.logs.parser import BadLog, Line
from rulekit.logs.pending import Difference
from rulekit.logs.values import Ambiguous, Unreadable, Values, folded, quoted, shortened
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO


class Comparer:
    """`reported` gathers the names of the fields that a value was compared for."""

    def __init__(self, game: Game, values: Values) -> None:
        self.game = game
        self.values = values
        self.fields = state_fields(game)
        self.reported: set[str] = set()
        # `box.gold` is also found as `box gold`, but a field that is really called `box_gold` comes first.
        self._by_name = {folded(name): field for name, field in self.fields.items()} | dict(self.fields)

    def differences(self, line: Line, state: State) -> list[Difference]:
        found = []
        for name, written in line.data.get("state", {}).items():
            field = self._by_name.get(name) or self._by_name.get(folded(name))
            if field is None:
                hint = suggest(name, self.fields)
                raise BadLog(line.number, f"This game has no state called `{shortened(name)}`. {hint}")
            is_plain = field.type in (NUMBER, SPACE, YESNO)
            for owner, one in self._by_owner(line, field, written, state.players):
                self.reported.add(field.name)
                value = field.get(state, owner)
                if is_plain and type(one) is type(value) and one == value:
                    continue
                try:
                    agrees = self._agrees(field, state, owner, one)
                except Ambiguous as error:
                    raise BadLog(line.number, f"In `{field.name}`: {error}") from None
                except Unreadable:
                    agrees = False
                if not agrees:
                    whose = (
                        "" if field.holder == GAME else f" of {self.values.words.key(field.holder, owner)}"
                    )
                    expected = self._expected(field, state, value, one)
                    found.append(Difference(field.name + whose, quoted(expected), quoted(one)))
        return found

    def _by_owner(self, line: Line, field: Field, written: Any, players: int) -> Iterator[tuple[int, Any]]:
        holders = owners(self.game, field.holder, players)
        if field.holder == GAME:
            yield 0, written
        elif isinstance(written, list) and len(written) == len(holders):
            yield from zip(holders, written, strict=True)
        elif isinstance(written, dict):
            for key, one in written.items():
                try:
                    meant = [owner for owner in self.values.read(field.holder, key) if owner in holders]
                except Unreadable as error:
                    raise BadLog(line.number, f"In `{field.name}`: {error}") from None
                if len(meant) != 1:
                    raise BadLog(line.number, f"In `{field.name}`: {quoted(key)} is not {field.holder} here.")
                yield meant[0], one
        else:
            order = " in seat order" if field.holder == PLAYER else ""
            needed = f"a list of {len(holders)}, one for each {field.holder.name}{order}"
            raise BadLog(line.number, f"`{field.name}` must be {needed}, not {quoted(written)}.")

    def _agrees(self, field: Field, state: State, owner: int, written: Any) -> bool:
        value = field.get(state, owner)
        if field.contents:
            return self._pile_agrees(state, state.piles[value], written)
        if written is None:
            # Many languages have null where the rules have "no".
            return value is None or value is False
        meanings = self.values.read(field.type, written)
        if field.type in (PAWN, PILE) and len(meanings) > 1:
            if field.holder != PLAYER:
                raise Ambiguous(f"{quoted(written)} does not say whose {field.type.name} it is.")
            meanings = self.values.own(field.type, meanings, owner)
        return value in meanings

    def _pile_agrees(self, state: State, cards: list[int], written: Any) -> bool:
        if written is None:
            return not cards
        if isinstance(written, dict):
            return self._could_be(state, cards[-1:], [written])
        if isinstance(written, list):
            return self._could_be(state, cards, written)
        return len(cards) in self.values.read(NUMBER, written)

    def _could_be(self, state: State, cards: list[int], written: list[Any]) -> bool:
        """In any order. A card that the log has not named yet is from now on one of those written here."""
        if len(cards) != len(written):
            return False
        open_cards, elsewhere, meant = set(cards), [], set()
        for copies in (self.values.read(CARD, one) for one in written):
            if here := copies & open_cards:
                card = min(here, key=lambda card: (state.unseen[card] > 0, card))
                open_cards.remove(card)
                meant.add(card)
            else:
                elsewhere.append(copies)
        for copies in elsewhere:
            swaps = (
                (lying, card)
                for lying in sorted(open_cards)
                for card in state.shuffled_with(lying)
                if card in copies and card not in meant
            )
            if (swap := next(swaps, None)) is None:
                return False
            state.swap(*swap)
            open_cards.remove(swap[0])
            meant.add(swap[1])
        state.set_apart(meant)
        return True

    def _expected(self, field: Field, state: State, value: Any, written: Any) -> Any:
        """In the form that the log chose."""
        if not field.contents:
            return self.values.write(field.type, value)
        cards = [
            "a card not yet named" if state.unseen[card] else self.values.write(CARD, card)
            for card in reversed(state.piles[value])
        ]
        if isinstance(written, dict):
            return cards[0] if cards else None
        return cards if isinstance(written, list) else len(cards)
