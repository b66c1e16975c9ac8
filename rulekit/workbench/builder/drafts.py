"""A rule under way: its holes, what is offered for each, and what a click does."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.view.wording import capitalised
from rulekit.workbench.builder.phrases import (
    AS_USUAL,
    CHOICE,
    COMES_LAST,
    HOLE,
    IN_INSTEAD,
    LAST_HEADINGS,
    LISTS,
    MISSES_A_TURN,
    MORE,
    NAME,
    ON_EVENT,
    OTHERWISE,
    OWN,
    TURNS,
    Phrase,
    Phrasebook,
    Piece,
    Surroundings,
    sort_of,
    unused,
)
from rulekit.workbench.builder.values import own_pawns
from rulekit.workbench.builder.writing import Place
from rulekit.workbench.request import Json

_DEEPEST = 16
# These are asked for, even where a name of that sort is at hand.
_NEVER_GUESSED = ("number", "test", "event")
# These begin with whoever the rule has met, unless they were picked empty.
_OTHERS = ("player#2", "pawn#2")


@frozen
class Opening:
    """A place that can be clicked: a hole of `owner`, an item of its list, or the end of that list."""

    at: Place
    owner: Piece
    hole: str
    index: int | None
    scope: Surroundings

    @property
    def is_in_list(self) -> bool:
        return sort_of(self.hole) in LISTS

    @property
    def sort(self) -> str:
        return LISTS.get(sort_of(self.hole), sort_of(self.hole))

    @property
    def piece(self) -> Piece | None:
        found = self.owner.filled.get(self.hole)
        if self.is_in_list:
            found = None if self.index is None else self.owner.filled[self.hole][self.index]
        return found

    @property
    def is_missing(self) -> bool:
        if not self.is_in_list:
            return self.piece is None
        is_optional = self.hole == OTHERWISE or (
            " if {tests}" in self.owner.phrase.code and self.sort == "test"
        )
        return not (is_optional or self.owner.filled[self.hole])


class Draft:
    def __init__(self, book: Phrasebook, sort: str, kept: object) -> None:
        """`kept` is what `json` gave. Whatever of it no longer fits is left out."""
        self.book, self._sort = book, sort
        self.root = self._restored(kept, sort, {}) or self.begun(book.fitting(sort, {})[0], {})

    def _restored(self, kept: Any, sort: str, scope: Surroundings, depth: int = 0) -> Piece | None:
        is_sound = isinstance(kept, dict) and isinstance(kept.get("with"), dict) and depth < 2 * _DEEPEST
        if not (phrase := self.book.find(sort, str(kept.get("is")), scope) if is_sound else None):
            return None
        piece = Piece(phrase)
        if (name := str(kept["with"].get(NAME, ""))).isidentifier() and (phrase.names or phrase.each):
            piece.filled[NAME] = name
        elif phrase.names:
            piece.filled[NAME] = phrase.names[0]
        for hole, inner in piece.inner(scope):
            found, wanted = kept["with"].get(hole), sort_of(hole)
            if hole == CHOICE:
                piece.filled[hole] = found if isinstance(found, str) and found.isidentifier() else ""
            elif wanted in LISTS:
                items = piece.filled[hole] = []
                for each in found if isinstance(found, list) else ():
                    if item := self._restored(each, LISTS[wanted], inner, depth + 1):
                        items.append(item)
                        inner = item.after(inner)
            elif found is None and hole in _OTHERS and hole in kept["with"]:
                piece.filled[hole] = None
            elif hole != NAME:
                piece.filled[hole] = self._restored(found, wanted, inner, depth + 1) or self._guess(
                    hole, inner
                )
        return piece if self._can_be_filled(piece, scope) else None

    def _name(self, phrase: Phrase, scope: Surroundings) -> str:
        assert phrase.names
        declared = {name for _, name in self.book.game.declarations}
        declared |= {state.name for state in self.book.parts.variables}
        in_use = {str(found.piece.filled.get(NAME)) for found in self.openings() if found.piece}
        return unused(phrase.names[0], scope, declared, in_use)

    def begun(self, phrase: Phrase, scope: Surroundings) -> Piece:
        """With the likeliest phrase in each hole that has one."""
        piece = Piece(phrase, {NAME: phrase.names[0]} if phrase.names else {})
        for hole, inner in piece.inner(scope):
            if hole != NAME:
                piece.filled[hole] = "" if hole == CHOICE else self._guess(hole, inner)
        return piece

    def _guess(self, hole: str, scope: Surroundings) -> Any:
        sort = sort_of(hole)
        if sort in LISTS:
            return [self.begun(self.book.fitting("reaction", scope)[0], scope)] if sort == "reactions" else []
        if sort in _NEVER_GUESSED:
            return None
        offered = self.book.offered(sort, scope)
        is_fixed = sort in ("timing", "compare", "is") or sort.startswith("slot ")
        at_hand = [phrase for phrase in offered if phrase.code in scope or phrase.code in OWN]
        if hole != sort:
            at_hand = [found for found in offered if hole in _OTHERS and _is_other(found, scope)]
        likely = offered if is_fixed else at_hand
        return self.begun(likely[0], scope) if likely else None

    def _can_be_filled(self, piece: Piece, scope: Surroundings) -> bool:
        empty = ((hole, inner) for hole, inner in piece.inner(scope) if piece.filled[hole] is None)
        return all(self._has_any(sort_of(hole), inner, ()) for hole, inner in empty)

    def _has_any(self, sort: str, scope: Surroundings, within: tuple[str, ...]) -> bool:
        """Whether some phrase of that sort can be finished, without another of its sort inside it."""
        if sort in ("number", "test", NAME, CHOICE, *LISTS):
            return True
        return sort not in within and any(
            all(
                self._has_any(sort_of(hole), inner, (*within, sort))
                for hole, inner in Piece(phrase).inner(scope)
            )
            for phrase in self.book.offered(sort, scope)
        )

    def openings(self) -> Iterator[Opening]:
        """In the order of the sentence."""
        return _openings(self.root, (), {})

    def offers(self, opening: Opening) -> list[tuple[str, Piece]]:
        """Each under its heading. Those about another player come first, and those about nothing last."""
        scope = opening.scope
        at_hand = (found for sort in ("player", "pawn") for found in self.book.fitting(sort, scope))
        others = [found for found in at_hand if opening.is_in_list and _is_other(found, scope)]
        players = self.book.offered("player", scope) if opening.sort == "action" else ()
        neighbours = [found for found in players if found.code == "next(player)"]
        near: list[Piece] = []
        aside: list[tuple[str, Piece]] = []
        usual, far = [], []
        for piece in self._fitting(opening):
            phrase, used = piece.phrase, {found.phrase.code for found in piece.values()}
            if any(other.code in used for other in others):
                near.append(piece)
                if anybody := {hole: None for hole in _OTHERS if piece.filled.get(hole)}:
                    is_whole = all(piece.filled.get(hole, True) for hole in ("card", "space", "pawn"))
                    usual += [(phrase.heading, Piece(phrase, piece.filled | anybody))] * is_whole
            elif (
                any(piece.filled.get(hole, True) is None for hole in ("card", "space", "pawn"))
                and opening.is_in_list
            ):
                far.append((MORE, piece))
            else:
                usual.append((phrase.heading, piece))
                near += self._with_each(piece, others, scope)
                aside += (
                    (capitalised(neighbours[0].words), found)
                    for found in self._with_each(piece, neighbours, scope)
                    if not phrase.has_block
                )
        if opening.sort == "space":
            usual.sort(key=lambda offer: offer[1].phrase.code in scope or bool(offer[1].filled))
        if opening.sort == "action":
            near.sort(key=_likelihood)
        aside.sort(key=lambda offer: (offer[1].phrase.code != MISSES_A_TURN, _blanks(offer[1]) > 1))
        found = [*((capitalised(others[0].words), piece) for piece in near), *usual, *aside, *far]
        found = [offer for offer in found if not _is_idle(offer[1], opening)]
        return sorted(
            found, key=lambda offer: LAST_HEADINGS.index(offer[0]) if offer[0] in LAST_HEADINGS else -1
        )

    def _with_each(self, piece: Piece, others: Sequence[Phrase], scope: Surroundings) -> Iterator[Piece]:
        """The same, but about somebody else, or about their one pawn."""
        stand_ins = {other.sort: Piece(other) for other in reversed(others)}
        if "player" in stand_ins and len(names := own_pawns(self.book)) == 1:
            held = self.book.find("pawn", f"{{player#4}}.{names[0]}", scope)
            stand_ins = ({"pawn": Piece(held, {"player#4": stand_ins["player"]})} if held else {}) | stand_ins
        for hole, other in stand_ins.items():
            if hole in piece.phrase.holes and not piece.phrase.once:
                yield Piece(piece.phrase, piece.filled | {hole: other})

    def _fitting(self, opening: Opening) -> Iterator[Piece]:
        items = opening.owner.filled[opening.hole] if opening.is_in_list else []
        barred = {item.phrase.once for item in items if item is not opening.piece} - {""}
        if opening.index is not None and opening.index < len(items) - 1:
            barred.update(COMES_LAST)
        for phrase in self.book.offered(opening.sort, opening.scope):
            nests = phrase.has_block or opening.sort in map(sort_of, phrase.holes)
            if phrase.once not in barred and not (nests and len(opening.at) > _DEEPEST):
                piece = self.begun(phrase, opening.scope)
                if self._can_be_filled(piece, opening.scope):
                    yield piece

    def click(self, at: object, picked: object) -> None:
        """Puts an offer there, as `json_of` gave it, or with None takes away what is there."""
        opening = next((found for found in self.openings() if list(found.at) == at), None)
        new = opening and self._restored(picked, opening.sort, opening.scope)
        if opening is None or (new is None and picked is not None):
            raise InputError("That no longer fits the rule.")
        old, filled = opening.piece, opening.owner.filled
        if new and new.phrase.names:
            new.filled[NAME] = self._name(new.phrase, opening.scope)
        if new and old:
            new.filled |= {
                hole: was for hole, was in old.filled.items() if new.filled.get(hole, "") in (None, [])
            }
        if new and "} may " in new.phrase.code and IN_INSTEAD in opening.scope and not old:
            # Whoever declines what they may do instead expects the usual.
            new.filled[OTHERWISE] = [
                Piece(found) for found in self.book.fitting("action", opening.scope) if found.once == AS_USUAL
            ]
        if not opening.is_in_list:
            filled[opening.hole] = new
        else:
            items, place = filled[opening.hole], opening.index
            if place is None:
                place = len(items) - any(item.phrase.once in COMES_LAST for item in items[-1:])
            items[place : place + (old is not None)] = [new] if new else []
        self.root = self._restored(json_of(self.root), self._sort, {}) or self.root


def _blanks(piece: Piece) -> int:
    return sum(found is None for found in piece.filled.values())


def _likelihood(piece: Piece) -> tuple[bool, bool]:
    """Of something done to a player who was met. The page shows only the first few until more are wanted."""
    is_likely = piece.phrase.code == MISSES_A_TURN or bool({"player#2", "pawn"} & {*piece.phrase.holes})
    return not is_likely, is_likely and _blanks(piece) > 0


def _is_idle(piece: Piece, opening: Opening) -> bool:
    """Whether it sets a thing against itself, says again what is said, or sets its own rule off for ever."""
    if not opening.is_in_list:
        twin = opening.hole.removesuffix("#2") if opening.hole in _OTHERS else f"{opening.hole}#2"
        return opening.sort in ("player", "pawn") and _is_same(piece, opening.owner.filled.get(twin))
    if any(_is_same(piece.filled.get(sort_of(hole)), piece.filled.get(hole)) for hole in _OTHERS):
        return True
    if opening.sort == "test" or piece.phrase.heading == TURNS:
        said = (item for item in opening.owner.filled[opening.hole] if item is not opening.piece)
        return any(_is_same(piece, item) for item in said)
    codes = {hole: found.phrase.code for hole, found in piece.filled.items() if isinstance(found, Piece)}
    code = HOLE.sub(lambda hole: codes.get(hole[1], hole[0]), piece.phrase.code)
    return code.replace("announce ", ON_EVENT, 1) in opening.scope


def _is_same(one: Piece | None, other: Piece | None) -> bool:
    if not (one and other) or one.phrase.each or _blanks(one):
        return False
    return json_of(one) == json_of(other)


def _is_other(phrase: Phrase, scope: Surroundings) -> bool:
    """Whether it is a player or a pawn that the rule has met or named."""
    name = phrase.code.removesuffix(".owner" * ("other" not in scope))
    return name in scope and name not in OWN


def _openings(piece: Piece, at: Place, scope: Surroundings) -> Iterator[Opening]:
    for hole, inner in piece.inner(scope):
        place, found = (*at, hole), piece.filled[hole]
        if isinstance(found, list):
            for index, item in enumerate(found):
                yield Opening((*place, index), piece, hole, index, inner)
                yield from _openings(item, (*place, index), inner)
                inner = item.after(inner)
        if hole not in (NAME, CHOICE):
            yield Opening(place, piece, hole, None, inner)
        if isinstance(found, Piece):
            yield from _openings(found, place, inner)


def json_of(piece: Piece) -> Json:
    def kept(found: object) -> object:
        if isinstance(found, list):
            return [*map(json_of, found)]
        return json_of(found) if isinstance(found, Piece) else found

    return {"is": piece.phrase.key, "with": {hole: kept(found) for hole, found in piece.filled.items()}}
