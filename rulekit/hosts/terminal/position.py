"""Puts a view of the game, and its story, into lines of plain text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from string import ascii_lowercase

from attrs import evolve
from wcwidth import ljust, width, wrap

from rulekit.hosts.terminal.grid import SpaceContents, grid_lines
from rulekit.hosts.terminal.maps import map_lines
from rulekit.hosts.terminal.track import PLAIN, TrackPicture
from rulekit.model.game import Game
from rulekit.model.types import BOX
from rulekit.play.seating import Seating
from rulekit.view.data import (
    MOST_FANNED,
    PawnView,
    PileView,
    ShownValue,
    Standing,
    TokenView,
    ValueView,
    View,
)
from rulekit.view.facts import caption, pile_notes
from rulekit.view.wording import Wording, capitalised, counted, spaced

_GAP = "   "


def flowed(lead: str, items: Iterable[str], columns: int, *, gap: str = _GAP) -> list[str]:
    """Breaks lines between items where it can, and indents them as far as `lead`."""
    indent = " " * min(width(lead), columns // 3)
    lines, is_first = [lead], True
    for item in items:
        if is_first or width(lines[-1] + gap + item) <= columns:
            lines[-1] += item if is_first else gap + item
        else:
            lines.append(indent + item)
        is_first = False
    return [part for line in lines for part in wrapped(line, columns, indent)]


def wrapped(line: str, columns: int, indent: str = "") -> list[str]:
    return [line.rstrip()] if width(line) <= columns else wrap(line, columns, subsequent_indent=indent)


def _initials(words: Wording) -> dict[int, str]:
    """A small letter for each of the game's own pawns, where there are several to tell apart."""
    shared = {at: pawn.name for at, pawn in enumerate(words.parts.pawns) if pawn.owner is None}
    letters: dict[int, str] = {}
    for at, name in shared.items() if len(shared) > 1 else ():
        free = (c for c in words.label(name).lower() + ascii_lowercase if c in ascii_lowercase)
        letters[at] = next((letter for letter in free if letter not in letters.values()), "*")
    return letters


class PositionText:
    def __init__(self, game: Game, seating: Seating) -> None:
        self.game = game
        self.seating = seating
        self._words = Wording(game, names=seating.names)
        self.track = TrackPicture(game.parts, self._words, len(seating.sitters))
        self._initials = _initials(self._words)

    def board(self, view: View, columns: int, room: int | None = None) -> list[str]:
        """The fullest form of the track that fits into `room` lines."""
        badges: dict[int, str] = defaultdict(str)
        for pawn in view.all(PawnView):
            badges[pawn.space] += (
                self._initials.get(pawn.index, "*") if pawn.seat is None else self.seating.badge(pawn.seat)
            )
        contents = SpaceContents(self.game.parts, view, self.seating.badge)
        rows = list(self.track.rows(badges, columns, contents.common))
        grids = [*self._maps(badges, contents, columns), *self._grids(badges, contents, columns)]
        whole, brief = [line for row in rows for line in row.lines], [row.brief for row in rows]
        meanings = [f"{mark}: {meaning}" for mark, meaning in self.track.legend.items()]
        legend = flowed("", meanings, columns) if meanings else []
        occupied = [row.brief for row in rows if row.has_a_pawn]

        def without_rest(kept: list[str]) -> list[str]:
            rest = counted(len(rows) - len(kept), "row")
            return [*kept, *wrapped(f"(No room for {rest} of the board.)", columns)]

        forms = [
            grids + form for form in (whole + legend, whole, brief + legend, brief, without_rest(occupied))
        ]
        # No other line says what lies on these spaces, so the story has to give way.
        needed = grids + (whole if contents.common else without_rest([]) if rows else [])
        if not contents.drawn:
            needed = wrapped("(No room for the board.)", columns) if rows or grids else []
        fitting = (
            form for form in forms[: 2 if contents.common else None] if room is None or len(form) <= room
        )
        return next(fitting, needed)

    def _maps(self, badges: Mapping[int, str], contents: SpaceContents, columns: int) -> Iterator[str]:
        """A space is called by its number, which is what is typed, and by its name."""
        for track, cells in self.track.maps:
            whole, short = {}, {}
            for space, cell in zip(track.spaces, cells, strict=True):
                standing = "@" + badges[space] if badges.get(space) else ""
                signs = (cell.mark * (cell.mark != PLAIN), standing, contents.common.get(space, ""))
                name = spaced(self.game.parts.spaces[space].name)
                whole[space], short[space] = (
                    " ".join(filter(None, [*dict.fromkeys([str(space), head]), *signs]))
                    for head in (name, cell.head)
                )
            picture, links = map_lines(track, whole, columns)
            if not picture and (narrower := map_lines(track, short, columns))[0]:
                picture, links = narrower
            yield from picture
            yield from (
                flowed("Also linked: " if picture else "Links: ", links, columns, gap=" ") if links else ()
            )

    def _grids(self, badges: Mapping[int, str], contents: SpaceContents, columns: int) -> Iterator[str]:
        """Side by side, as far as there is room."""
        blocks: list[list[str]] = []
        for track, marks in self.track.grids:
            standing = {space: "@" + letters for space, letters in badges.items()}
            signs = {
                space: f"{standing.get(space, '')} {contents.common.get(space, '')}".strip() or marks[space]
                for space in track.spaces
            }
            own = [
                [f"{self.seating.name(seat)}'s {self._words.label(name)}", *grid_lines(track, cells, columns)]
                for (seat, name), cells in contents.own.items()
                if track.spaces[0] in cells
            ]
            if not own or any(sign != PLAIN for sign in signs.values()):
                title = [capitalised(self._words.label(track.name))] * bool(own or self.track.grids[1:])
                blocks.append([*title, *grid_lines(track, signs, columns)])
            blocks += own
        lines: list[str] = []
        for block in blocks:
            used = max(map(width, lines), default=0)
            if lines and used + len(_GAP) + max(map(width, block)) <= columns:
                lines = [ljust(a, used) + _GAP + b for a, b in zip_longest(lines, block, fillvalue="")]
            else:
                yield from lines
                lines = block
        yield from lines

    def holdings(self, view: View, columns: int, dressed: Callable[[str], str] = str) -> list[str]:
        """What lies in the middle, and then a row for each player."""
        drawn = SpaceContents(self.game.parts, view, self.seating.badge).drawn
        view = evolve(view, items=tuple(item for item in view.items if item not in drawn))
        middle = (" ".join(pieces).removeprefix("the ") for pieces in self._held(view, None))
        items = [capitalised(dressed(item)) for item in middle]
        lines = flowed("", items, columns) if items else []
        has_badges = bool(self.game.parts.pawns or self.track.grids or self.track.maps)
        leads = [
            f"@{self.seating.badge(s)} " * has_badges + f"{self.seating.name(s)}:"
            for s in range(view.players)
        ]
        for seat, lead in enumerate(leads):
            # A line may break between any two pieces, and so between the cards of a hand.
            pieces = [piece for *others, last in self._held(view, seat) for piece in (*others, f"{last},")]
            pieces[-1:] = [piece.removesuffix(",") for piece in pieces[-1:]]
            lead = ljust(lead, max(map(width, leads)) + 1)
            lines += flowed(lead, map(dressed, pieces), columns, gap=" ")
        return lines

    def _held(self, view: View, seat: int | None) -> Iterator[list[str]]:
        """Each thing in pieces. Of state `for each`, the cells that have changed, with its name said once."""
        words, named = self._words, set[str]()
        items = [item for item in view.items if item.seat == seat]
        piles = [item for item in items if isinstance(item, PileView)]
        is_crowded = len(piles) > len({pile.name for pile in self.game.parts.piles})
        whose = "" if seat is None else f"{words.player(seat)}'s "
        is_one_pawn = sum(isinstance(item, PawnView) for item in items) == 1 and seat is not None
        for item in items:
            name = caption(words, item)
            match item:
                case PawnView():
                    pawn, where = (
                        t.removeprefix(whose) for t in (words.pawn(item.index), words.space(item.space))
                    )
                    badge = f"@{self._initials[item.index]} " if item.index in self._initials else ""
                    yield [f"{pawn} " * (not is_one_pawn) + f"{badge}on {where}"]
                case TokenView() | Standing():
                    yield ["box: " * (item.holder == BOX) + item.label]
                case PileView() if item.cards or (not is_crowded if seat is None else item is piles[0]):
                    yield _pile(name, item)
                case ShownValue() if not item.is_repeat:
                    yield [f"{item.label}: {item.text}"]
                case ValueView() if item.value not in (False, "none"):
                    value = f" {item.value}" * (item.value is not True)
                    if not item.variable.each:
                        yield [name + ":" * bool(value) + value]
                    elif not item.is_idle:
                        key = words.value(item.variable.each, item.index)
                        yield [f"{name}: " * (name not in named) + key + value]
                        named.add(name)


def _pile(name: str, pile: PileView) -> list[str]:
    is_listed = pile.is_searched or any(card.is_die for card in pile.cards)
    notes = "; ".join(pile_notes(pile, len(pile.open_cards[: None if is_listed else MOST_FANNED])))
    return [*_cards(name, pile), *(re.split("(?<=[,;]) ", f"({notes})") if notes else ())]


def _cards(name: str, pile: PileView) -> list[str]:
    cards = [card.text for card in pile.open_cards]
    if not cards:
        return [f"{name} ({len(pile.cards)})" if pile.cards else f"{name}: empty"]
    top = f"{name} ({len(pile.cards)}): {cards[0]}"
    if pile.is_searched or pile.cards[0].is_die or len(cards) == 1:
        return [top, *cards[1:]]
    rest = len(cards) - MOST_FANNED
    return [top, "on", *cards[1:MOST_FANNED], *[f"and {rest} more"] * (rest > 0)]
