"""What a player knows at a choice, as the arrays that `guess.py` reads. Nothing hidden is among them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, groupby

from rulekit.core.nodes import AskKind
from rulekit.core.state import Seen
from rulekit.engine.bots.clever.guess import (
    ANY_OPTION,
    BY_INDEX,
    BY_PLACE,
    BY_VALUE,
    DECLINED,
    PLACES,
    SIDE_SETS,
    TO_DECIDE,
)
from rulekit.engine.bots.clever.survey import SecretSurvey
from rulekit.engine.bots.clever.witness import Answered, SeatWitness
from rulekit.engine.card_visibility import BOTH, FRONT
from rulekit.engine.offered import is_by_lot
from rulekit.loader.secrets.offers import Offer
from rulekit.loader.secrets.rules import rules_about_secrets
from rulekit.model.types import CARD, TEXT

Cells = list[int | None]


class Evidence:
    """`order` has the index of each option, in the order in which the search takes them."""

    def __init__(self, survey: SecretSurvey, witness: SeatWitness) -> None:
        self._survey, self._witness, self._seat = survey, witness, witness.seat
        self.arrays: dict[str, Sequence[int | None]] = {"seat": [witness.seat]}
        start = witness.start.arrays
        self._cells: Cells = [*chain.from_iterable(start[name] for name in survey.cells)]
        known = start.get("known", ())[self._seat :: survey.players]
        self._remembered = witness.shown | {card for card, is_known in enumerate(known) if is_known}
        piles = zip(survey.game.parts.piles, witness.start.piles, strict=True)
        own = (cards for pile, cards in piles if pile.is_known and pile.owner == self._seat)
        self._known = self._remembered.union(witness.pinned, *own)
        # The places of the cards that do not show.
        self._unseen_places: list[int] = []
        self._blank_cards()
        self._blank_changes()
        self._blank_dice()
        self._blank_secrets()
        self._blank_pointers()
        self.arrays["start_cells"] = self._cells
        self._write_script()
        self._write_view()
        self.order = self._write_options()

    def _pattern(self, card: int, seen: dict[int, int]) -> int:
        sides = seen.get(card, 0)
        return self._survey.pattern(card, BOTH if self._survey.tells_all(card, sides) else sides)

    def _blank_cards(self) -> None:
        survey, piles, seen = self._survey, self._witness.start.piles, self._witness.seen
        lot_of, where = survey.lots(piles), survey.cells["where"]
        laid: list[int] = []
        lots: dict[int, list[int]] = defaultdict(list)
        gaps: dict[int, list[tuple[int, int]]] = defaultdict(list)
        mixes: Cells = []
        for pile, cards in enumerate(piles):
            row = [*cards]
            # Of a known card only the pile is known. These go first, and are then mixed with the others.
            loose = [at for at, card in enumerate(cards) if card not in seen]
            of_all, of_top = survey.sides[self._seat][pile]
            self._unseen_places += (
                pile * PLACES + at for at in range(0 if of_all else len(cards) - bool(of_top))
            )
            is_stack = survey.game.parts.piles[pile].sight == "down" and pile not in survey.chosen_from
            if survey.shows_only_tops and is_stack and cards and cards[-1] in self._remembered:
                loose = [at for at in loose if at < len(cards) - 1]
            if any(cards[at] in self._known for at in loose):
                mixes += len(loose), pile, *loose
                ordered = sorted(
                    (cards[at] for at in loose), key=lambda c: (c not in self._known, survey.twins[c], c)
                )
                for at, card in zip(loose, ordered, strict=True):
                    row[at] = card
            for at, card in enumerate(row):
                if self._is_hidden(card):
                    lots[lot_of[card]].append(card)
                    gaps[lot_of[card]].append((pile * PLACES + at, self._pattern(card, seen)))
                    row[at] = self._cells[where[card]] = 0
            laid += row
        flat: Cells = []
        for lot, dealt in lots.items():
            places, patterns = zip(*sorted(gaps[lot], key=lambda gap: gap[1] == 0), strict=True)
            flat += (
                len(dealt),
                *sorted(dealt, key=lambda card: (survey.twins[card], card)),
                *places,
                *patterns,
            )
        self.arrays |= {"start_sizes": [*map(len, piles)], "start_cards": laid, "lots": flat, "mixes": mixes}
        for at, cell in enumerate(survey.cells.get("known", ())):
            if at % survey.players != self._seat:
                self._cells[cell] = False

    def _blank_changes(self) -> None:
        """A card that does not show is taken to be as it began. Tokens go with places, and not with cards."""
        survey, start = self._survey, self._witness.start
        for name, initial in survey.card_state.items():
            for cell in survey.cells[name]:
                self._cells[cell] = self._witness.first_state.get(cell, initial)
        heaps: Cells = []
        for name in survey.card_heaps:
            cells = survey.cells[name]
            for pile, cards in enumerate(start.piles):
                for at, card in enumerate(cards):
                    if count := self._cells[cells[card]]:
                        heaps += cells.start, pile * PLACES + at, count
                        self._cells[cells[card]] = 0
        self.arrays["heaps"] = heaps

    def _blank_dice(self) -> None:
        dice: Cells = []
        # To be shown a die after its roll tells nothing of its face before.
        remembered = self._remembered - {a.die for a in self._witness.answered if a.is_shown}
        for die, faces in self._survey.dice.items():
            if not self._witness.seen.get(die, 0) & FRONT and die not in remembered:
                dice += (cell := self._survey.cells["faces"][die]), *faces
                self._cells[cell] = 0
        self.arrays["dice"] = dice

    def _is_own(self, array: str, index: int) -> bool:
        owner = index * self._survey.players // len(self._survey.cells[array])
        return owner == self._seat and self._survey.arrays[array].seen is Seen.BY_OWNER

    def _blank_secrets(self) -> None:
        """The others' secrets are taken from random games, and if possible from those where its own agree."""
        survey, start, cells = self._survey, self._witness.start, self._survey.secret_cells
        is_own = [
            self._is_own(name, at) for name in survey.secret_arrays for at in range(len(survey.cells[name]))
        ]
        hidden = [at for at, flag in enumerate(is_own) if not flag]
        # State that holds a card does not show which it is.
        cards = {cell for name in survey.card_arrays for cell in survey.cells[name]}
        shown = {cell: value for cell, value in self._witness.revealed.items() if cell not in cards}
        known = {
            at: self._cells[cell] if is_own[at] else shown[cell]
            for at, cell in enumerate(cells)
            if (is_own[at] and cell not in cards) or cell in shown
        }
        every = survey.secrets_at(start.turn if start.phase else -1) if hidden else []
        rows = [row for row in every if all(row[at] == value for at, value in known.items())] or every
        guesses = [known.get(at, row[at]) for row in rows for at in hidden]
        # What was shown may have changed in this step. Other guesses are tried if they can be checked.
        if checked := [at for at in hidden if at in known and cells[at] in self._witness.current]:
            guesses += (
                row[at] if at in checked else known.get(at, row[at]) for row in every for at in hidden
            )
        self.arrays["secret_cells"] = [cells[at] for at in hidden]
        self.arrays["secret_rows"] = guesses
        for at in hidden:
            self._cells[cells[at]] = 0

    def _is_hidden(self, card: int | None) -> bool:
        if card is None or card in self._known:
            return False
        return self._pattern(card, self._witness.seen) % SIDE_SETS != BOTH

    def _blank_pointers(self) -> None:
        """State that holds a hidden card comes to hold any such, unless all know where that card lies."""
        start, guessed = self._witness.start, {*self.arrays["secret_cells"]}
        pointers: Cells = []
        for name in self._survey.card_arrays:
            for cell in self._survey.cells[name]:
                if (card := self._cells[cell]) is None or cell in guessed:
                    continue
                if card not in self._witness.seen or (cell, card) not in self._witness.pointed:
                    pile, depth = self._survey.usual_place(cell) or (0, PLACES)
                    place = pile * PLACES + len(start.piles[pile]) - 1 - depth
                    is_there = depth < len(start.piles[pile]) and place in self._unseen_places
                    pointers += cell, place if is_there else None
                    self._cells[cell] = None
                elif self._is_hidden(card):
                    pointers += cell, start.where[card] * PLACES + start.piles[start.where[card]].index(card)
                    self._cells[cell] = None
        self.arrays |= {"pointers": pointers, "unseen_places": self._unseen_places if pointers else []}

    def _write_script(self) -> None:
        script: Cells = []
        shuffles: Cells = []
        for first, group in groupby(self._witness.answered, key=lambda item: item.first_item or item):
            label = self._survey.label(first.question)
            if first.question.kind is AskKind.SHUFFLE:
                script += label, len(first.options), BY_INDEX, len(shuffles)
                patterns = [self._pattern(card, first.seen) for card in first.options]
                for at in sorted(range(len(patterns)), key=lambda at: -(patterns[at] % SIDE_SETS)):
                    shuffles += at, patterns[at]
            elif first.seat == self._seat or not first.is_secret:
                is_own = first.seat == self._seat
                answers = [self._as_seen(item) for item in group if is_own or not self._is_untold(item)]
                # Nobody is told in which order another picked several.
                for answer in (
                    answers if is_own else sorted(answers, key=lambda seen: (seen[0], seen[1] or 0))
                ):
                    script += label, first.seat, *answer
        script += self._survey.label(self._witness.waiting.question), self._seat, TO_DECIDE, 0
        self.arrays |= {"script": script, "shuffles": shuffles}

    def _is_untold(self, answered: Answered) -> bool:
        """That another declined would tell that they had something to choose."""
        site = answered.question.site
        return answered.index is None and bool(site and site.name in rules_about_secrets(self._survey.game))

    def _as_seen(self, answered: Answered) -> tuple[int, int | None]:
        of, index, offer = answered.question.type, answered.index, self._survey.offer(answered.question)
        is_own = answered.seat == self._seat
        if index is None:
            return DECLINED, 0
        if answered.die is not None:
            return (BY_INDEX, index) if self._witness.saw_face(answered) else (ANY_OPTION, 0)
        if of.innermost == CARD and of.item:
            return (BY_INDEX, index) if is_own else (ANY_OPTION, 0)
        if offer is Offer.BLIND:
            is_picked = is_own and not is_by_lot(self._survey.game, answered.question.name)
            return (BY_INDEX, index) if is_picked and of != CARD else (ANY_OPTION, 0)
        if of.item or of == TEXT:
            return BY_INDEX, index
        option = answered.options[index]
        if answered.place is None or offer is Offer.NAMED or (is_own and offer.shows_faces):
            return BY_VALUE, option
        if answered.sides or (is_own and offer is Offer.PLAIN):
            return BY_PLACE, answered.place
        is_seen = self._pattern(option, answered.seen) % SIDE_SETS == BOTH or answered.is_shown
        return (BY_VALUE, option) if is_seen and answered.is_followed else (ANY_OPTION, 0)

    def _write_view(self) -> None:
        survey, witness, now = self._survey, self._witness, self._witness.state.arrays
        cells: Cells = []
        plain = {None} | {card for card, sides in witness.in_sight() if survey.tells_all(card, sides)}
        for name, array in survey.arrays.items():
            indices: Sequence[int] = range(len(now[name]))
            if name == "known":
                indices = indices[self._seat :: survey.players]
            elif array.seen is Seen.BY_OWNER:
                indices = [
                    i for i in indices if self._is_own(name, i) or survey.cells[name][i] in witness.current
                ]
            elif array.seen is not Seen.BY_ALL:
                continue
            for index in indices:
                if array.type != CARD or now[name][index] in plain:
                    cells += survey.cells[name][index], now[name][index]
        cards: Cells = []
        for card, sides in witness.in_sight():
            cards += witness.place_of(card), survey.pattern(card, sides)
        sizes = [*map(len, witness.state.piles)]
        # Where nothing is guessed, the step goes as it really did.
        is_guessed = survey.twins or survey.secret_cells
        self.arrays |= {"view_cells": cells if is_guessed else [], "view_cards": cards, "view_sizes": sizes}

    def _write_options(self) -> list[int]:
        """Cards go by their places or by their faces. The rules' own order might tell what they are."""
        waiting = self._witness.waiting
        of, options = waiting.question.type, waiting.options
        order = [*range(len(options))]
        if self._survey.offer(waiting.question).shows_faces:
            order.sort(key=lambda at: (self._survey.twins[options[at]], options[at]))
            found = [(BY_VALUE, options[at]) for at in order]
        elif of == CARD and None not in options:
            places = [*map(self._witness.place_of, options)]
            order.sort(key=places.__getitem__)
            found = [(BY_PLACE, places[index]) for index in order]
        else:
            found = [(BY_INDEX, at) if of.item or of == TEXT else (BY_VALUE, options[at]) for at in order]
        self.arrays["root_options"] = [*chain.from_iterable(found)]
        self.arrays["root_answers"] = [len(options) + waiting.question.optional]
        return order
