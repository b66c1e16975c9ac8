"""Finds a `move` of a pawn that is sure to stand on a map, where no pawn walks."""

from collections.abc import Iterator, Sequence

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.model import logic
from rulekit.model.components import MAP
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Expr, Stmt, argument_of
from rulekit.model.types import SPACE


def walks_on_maps(game: Game, live: Sequence[Stmt]) -> Iterator[Diagnostic]:
    if all(track.shape != MAP for track in game.parts.tracks.values()):
        return
    pawns = _Pawns(game, live)
    for move in (found for found in live if isinstance(found, logic.Move)):
        if (meant := pawns.meant(move.pawn)) and meant <= pawns.on_maps:
            pawn = move.pawn.span.text
            hint = (
                f"Let the player choose a space `s` from `neighbours({pawn})`, and write `jump {pawn} to s`."
            )
            yield Diagnostic(Code.MISPLACED, f"`{pawn}` is on a map, where no pawn walks.", move.span, hint)


class _Pawns:
    """`on_maps` are those that begin on a map, and that no rule can take off the maps."""

    def __init__(self, game: Game, live: Sequence[Stmt]) -> None:
        parts = self._parts = game.parts
        self._defines = game.defines
        # A route may lead over a map, and is then walked.
        walked = {space for route in parts.routes.values() for way in route.ways for space in way}
        maps = (track for track in parts.tracks.values() if track.shape == MAP)
        self._spaces = {space for track in maps for space in track.spaces} - walked
        self._drawn_from = {it.local: it.options for it in live if isinstance(it, logic.Choose)}
        self._drawn_from |= {it.local: it.items for it in live if isinstance(it, logic.ForEach)}
        self.on_maps = {index for index, pawn in enumerate(parts.pawns) if pawn.start in self._spaces}
        while self._spaces != set(parts.spaces) and (leaving := self._leaving(live) & self.on_maps):
            self.on_maps -= leaving

    def meant(self, pawn: Expr) -> set[int]:
        """Those that a pawn, or a list of pawns, may stand for."""
        pawns = self._parts.pawns
        match pawn := self._source(pawn):
            case logic.Held(first=first):
                return {index for index, other in enumerate(pawns) if other.span == pawns[first].span}
            case logic.ListOf(items=items):
                return {index for item in items for index in self.meant(item)}
        return set(range(len(pawns)))

    def _source(self, expr: Expr) -> Expr:
        """For a name that is one of a list, that list."""
        match expr:
            case logic.Present(operand=inner):
                return self._source(inner)
            case logic.LocalName(number=number) if number in self._drawn_from:
                return self._source(self._drawn_from[number])
            case logic.UseDefine() if not expr.arguments:
                return self._source(self._defines[expr.define].body)
            case logic.Comprehension(clauses=[clause]) if logic.is_local(expr.element, clause.name.number):
                return self._source(clause.source)
        return expr

    def _leaving(self, live: Sequence[Stmt]) -> set[int]:
        leaving: set[int] = set()
        for found in live:
            if isinstance(found, logic.Jump | logic.Place) and not self._is_on_a_map(found.space):
                leaving |= self.meant(found.pawn)
            elif isinstance(found, logic.Swap):
                both = self.meant(found.pawn) | self.meant(found.other)
                leaving |= set() if both <= self.on_maps else both
        return leaving

    def _is_on_a_map(self, space: Expr) -> bool:
        space = self._source(space)
        if isinstance(space, logic.Literal):
            return space.type == SPACE and space.value in self._spaces
        if pawn := argument_of(Builtin.SPACE_OF, space):
            return self.meant(pawn) <= self.on_maps
        beside = argument_of(Builtin.NEIGHBOURS, space)
        return bool(beside and not self._parts.routes and self._is_on_a_map(beside))
