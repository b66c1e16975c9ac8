"""Puts a view of the game, and its story, into lines of plain text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from attrs import evolve
from wcwidth import ljust, width, wrap

from rulekit.engine.story.layout import story_lines
from rulekit.engine.story.phrases import Form
from rulekit.engine.story.steps import Step
from rulekit.engine.story.wording import A_CARD, Wording, capitalised
from rulekit.engine.views import PileView, ValueView, View
from rulekit.hosts.terminal.grid import SpaceContents, grid_lines
from rulekit.hosts.terminal.track import PLAIN, TrackPicture
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, argument_of
from rulekit.play.seating import Seating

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


class TableText:
    def __init__(self, game: Game, seating: Seating) -> None:
        self.game = game
        self.seating = seating
        self._words = Wording(game)
        self._spread = _spread_piles(game)
        self.track = TrackPicture(game.parts, self._words, len(seating.sitters))

    def story(self, steps: Iterable[Step]) -> list[str]:
        """That somebody chose an unseen card is no news: the next step says what became of it."""
        news = (step for step in steps if (step.phrase.form, step.phrase.what) != (Form.CHOSEN, A_CARD))
        return [self.seating.named(line) for line in story_lines(news)]

    def board(self, view: View, columns: int, room: int | None = None) -> list[str]:
        """The fullest form of the track that fits into `room` lines."""
        badges: dict[int, str] = defaultdict(str)
        for pawn, space in view.pawns:
            owner = self.game.parts.pawns[pawn].owner
            badges[space] += "*" if owner is None else self.seating.badge(owner)
        contents = SpaceContents(self.game.parts, view, self.seating.badge)
        rows = list(self.track.rows(badges, columns, contents.common))
        grids = list(self._grids(badges, contents, columns))
        whole, brief = [line for row in rows for line in row.lines], [row.brief for row in rows]
        meanings = [f"{mark}: {meaning}" for mark, meaning in self.track.legend.items()]
        legend = flowed("", meanings, columns) if meanings else []
        occupied = [row.brief for row in rows if row.has_a_pawn]
        forms = [grids + form for form in (whole + legend, whole, brief + legend, brief, occupied)]
        # No other line says what lies on these spaces, so the story has to give way.
        needed = grids + (whole if contents.common else []) if contents.drawn else []
        fitting = (
            form for form in forms[: 2 if contents.common else None] if room is None or len(form) <= room
        )
        return next(fitting, needed)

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

    def holdings(self, view: View, columns: int, dressed: Callable[[str], str]) -> list[str]:
        """What lies in the middle, and then a row for each player."""
        drawn = SpaceContents(self.game.parts, view, self.seating.badge).drawn
        view = evolve(view, values=tuple(value for value in view.values if value not in drawn))
        common = [pile for pile in view.piles if pile.owner is None and pile not in drawn]
        crowded = len(common) > len({pile.name for pile in self.game.parts.piles})
        items = [
            *(" ".join(self._pile(pile)) for pile in common if pile.size or not crowded),
            *self._values(view.values, None),
            *_shown(view, None),
            *self._pawns(view, None),
            *["box: " + ", ".join(self._words.tokens(name, n[-1]) for name, n in view.tokens)]
            * bool(view.tokens),
            *["play goes the other way"] * view.is_reversed,
        ]
        items = [capitalised(dressed(item.removeprefix("the "))) for item in items]
        lines = flowed("", items, columns) if items else []
        seats = range(len(self.seating.sitters))
        leads = [
            f"@{self.seating.badge(s)} " * bool(view.pawns or self.track.grids) + f"{self.seating.name(s)}:"
            for s in seats
        ]
        for seat in seats:
            lead = ljust(leads[seat], max(map(width, leads)) + 1)
            lines += flowed(lead, map(dressed, self._player(view, seat)), columns, gap=" ")
        return lines

    def _player(self, view: View, seat: int) -> Iterator[str]:
        """A line may break between any two pieces, and so between the cards of a hand."""
        facts = [
            *self._pawns(view, seat),
            *(self._words.tokens(name, counts[seat]) for name, counts in view.tokens),
            *self._values(view.values, seat),
            *["misses the next turn"] * view.missing_turn[seat],
            *["sits out the next race"] * view.sitting_out[seat],
            *([f"finished in place {view.finished.index(seat) + 1}"] if seat in view.finished else []),
        ]
        piles = [pile for pile in view.piles if pile.owner == seat]
        groups = [[fact] for fact in facts] + [self._pile(p) for p in piles if p.size or p is piles[0]]
        groups += [[fact] for fact in _shown(view, seat)]
        for number, pieces in enumerate(groups, 1):
            yield from pieces[:-1]
            yield pieces[-1] + "," * (number < len(groups))

    def _pile(self, pile: PileView) -> list[str]:
        if not pile.size:
            return [f"{pile.label}: empty"]
        if not pile.cards:
            return [f"{pile.label} ({pile.size})"]
        top, *others = pile.cards
        return [f"{pile.label} ({pile.size}): {top}", *(others if pile.index in self._spread else ())]

    def _values(self, values: Sequence[ValueView], seat: int | None) -> Iterator[str]:
        """Of state `for each`, the cells that have changed, with its name said once."""
        named: set[str] = set()
        for value in values:
            state = value.held.variable
            if value.owner != seat or value.value in (False, "none"):
                continue
            if not state.each:
                yield value.label if value.value is True else f"{value.label}: {value.value}"
            elif value.number != state.initial:
                key = self._words.value(state.each, value.held.key)
                name = value.label.removesuffix(f" for {key}")
                yield f"{name}: " * (name not in named) + key + f" {value.value}" * (value.value is not True)
                named.add(name)

    def _pawns(self, view: View, seat: int | None) -> Iterator[str]:
        own = [(pawn, space) for pawn, space in view.pawns if self.game.parts.pawns[pawn].owner == seat]
        whose = "" if seat is None else f"{self._words.player(seat)}'s "
        for pawn, space in own:
            name = self._words.pawn(pawn).removeprefix(whose)
            where = self._words.space(space).removeprefix(whose)
            yield f"{name} " * (seat is None or len(own) > 1) + f"on {where}"


def _shown(view: View, seat: int | None) -> Iterator[str]:
    for shown in view.shown:
        if shown.owner == seat and not shown.is_repeat:
            yield f"{shown.label}: {shown.text}"


def _spread_piles(game: Game) -> set[int]:
    """Hands, and the piles that the rules look through. Of any other, only the top card matters."""
    parts = [part for rule in game.rules for part in rule.expressions()]
    parts += [part for define in game.defines for part in define.body.walk()]
    searched = [
        part.operands[-1]
        for part in parts
        if isinstance(part, logic.InPile) or argument_of(Builtin.CARDS_IN, part)
    ]
    piles = game.parts.piles
    if any(not isinstance(pile, logic.Held) for pile in searched):
        return set(range(len(piles)))
    spans = {piles[pile.first].span for pile in searched if isinstance(pile, logic.Held)}
    return {index for index, pile in enumerate(piles) if pile.span in spans or pile.sight == "owner"}
