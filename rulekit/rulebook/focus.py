"""Picks out what to draw and tell of an example's positions."""

from itertools import pairwise

from rulekit.engine.examples import ExampleRun
from rulekit.model import logic
from rulekit.model.components import Components, Track
from rulekit.model.game import Game
from rulekit.model.rule_analysis import names_read
from rulekit.model.types import BOX, CARD, SPACE, YESNO
from rulekit.pictures.scenes import Focus, whole_boards
from rulekit.view.build import Onlooker, view_at
from rulekit.view.data import (
    Item,
    PawnView,
    PileView,
    ShownValue,
    ValueView,
    View,
)
from rulekit.view.facts import facts, what_matters
from rulekit.view.history import cards_shown
from rulekit.view.wording import Wording

_MOST_SPACES, _MOST_FACTS, _WIDEST_GAP = 11, 8, 6


class ExampleViews:
    """The `focus` is on what changed, with what the players hold. With no `when`, on all that there is."""

    def __init__(self, game: Game, run: ExampleRun) -> None:
        self._words, self._run = Wording(game), run
        self.before = view_at(game, run.before, Onlooker.OPEN_HANDS)
        self.after = view_at(game, run.after, Onlooker.OPEN_HANDS)
        differing = {*self.before.items} ^ {*self.after.items}
        self._changed = {item.id for item in differing}
        expected = (step for step in run.example.steps if isinstance(step, logic.Expect))
        ranked = what_matters(self.after, names_read(game, logic.expressions_in([*expected])), self.before)
        items = {item.id: item for item in (*self.before.items, *self.after.items)}
        pairs = list(zip(self.before.all(PawnView), self.after.all(PawnView), strict=True))
        moved = [(old, new) for old, new in pairs if old != new or not run.example.has_when]
        if all(pawn.seat != 0 for pawn, _ in moved):
            moved += [(old, new) for old, new in pairs if new.seat == 0]
        self._moved = {pawn.id for pawn, _ in moved}
        altered = sorted({item.owner for item in differing if _lies_on_space(item)})
        visited = [pawn.space for pair in moved for pawn in pair]
        visited += [*(space for step in run.steps for space in step.spaces), *altered]
        # A board that is drawn whole is worth a look even if nothing on it changes.
        in_use = {*visited, *(i.owner for i in self.after.items if _lies_on_space(i) and not i.is_idle)}
        whole = {n for _, spaces in whole_boards(game.parts) if in_use.intersection(spaces) for n in spaces}
        apart = [number for number in dict.fromkeys(visited) if number not in whole]
        spaces = [*_stretch(game.parts, apart), *sorted(whole)]
        self.focus = Focus(
            spaces,
            [found for found in ranked if self._belongs(items[found], beside_board=bool(spaces))],
            seen=cards_shown(game.parts, run),
            marked={*altered, *(item.space for item in differing if isinstance(item, PawnView))},
            turn_order=any(step.event == ("reverse",) for step in run.steps),
            more_spaces=len({*apart} - {*spaces}),
        )

    def _belongs(self, item: Item, *, beside_board: bool) -> bool:
        has_changed, run = item.id in self._changed, self._run
        if item.holder == BOX or (item.is_idle and not has_changed and item.id not in self._moved):
            return False
        if isinstance(item, ShownValue):
            return has_changed or not item.owner
        if not isinstance(item, PileView) or not run.example.has_when:
            return True
        is_rolled = any(card.is_die for card in item.cards)
        if has_changed and (is_rolled or any(step.kind == "shuffle" for step in run.steps)):
            return True
        if item.seat is not None:
            return has_changed or item.is_public
        # Beside a board, and face down, a shared pile changes in every turn and tells nothing.
        return not beside_board and (item.is_public or item.is_idle)

    def told(self, view: View) -> str:
        items = [item for item in view.among(self.focus.items) if self._is_told(item)]
        return " ".join(facts(self._words, view, items, _MOST_FACTS, {}))

    def _is_told(self, item: Item) -> bool:
        """The picture has the rest."""
        has_changed = item.id in self._changed
        match item:
            case PawnView():
                return item.space in self.focus.spaces
            case PileView():
                return has_changed and item.seat is not None and not self.focus.spaces
            case ValueView() if item.variable.type in (YESNO, CARD):
                return False
            case ValueView() if item.is_on_space or item.variable.each == SPACE:
                return has_changed and (item.number is not None or not item.is_on_space)
        return True


def _lies_on_space(item: Item) -> bool:
    return item.is_on_space if isinstance(item, ValueView) else item.holder == SPACE


def _stretch(parts: Components, visited: list[int]) -> list[int]:
    """The spaces in the order of play, with the shortest gaps filled while there is room."""
    spaces, ahead_of_track = visited[:_MOST_SPACES], set()
    for path in dict.fromkeys(parts.spaces[number].track for number in spaces):
        if path in parts.tracks and (way := _way_to(parts.tracks[path], spaces)):
            spaces += [number for number in way if number not in spaces]
            ahead_of_track |= {path} if way[0] in parts.tracks[path].spaces else set()
    for low, high in sorted(pairwise(sorted(spaces)), key=lambda gap: gap[1] - gap[0]):
        short = high - low <= _WIDEST_GAP and len(spaces) + high - low - 1 <= _MOST_SPACES
        if short and parts.spaces[low].track == parts.spaces[high].track in parts.tracks:
            spaces += range(low + 1, high)
    return sorted(spaces, key=lambda number: (parts.spaces[number].track not in ahead_of_track, number))


def _way_to(path: Track, spaces: list[int]) -> tuple[int, int] | None:
    """The step onto the path or off it, whichever is nearer to the other spaces."""
    others = [number for number in spaces if number not in path.spaces]
    if path.leaves is None or not others:
        return None
    if path.joins is not None and abs(path.joins - min(others)) < abs(path.leaves - max(others)):
        return path.spaces[-1], path.joins
    return path.leaves, path.spaces[0]
