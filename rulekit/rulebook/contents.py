"""What is in the box, counted from the model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import frozen

from rulekit.model import logic
from rulekit.model.components import CardSet, Components, Route, Setting, Tokens, Track, Variable
from rulekit.model.rule_analysis import values_named
from rulekit.model.types import PLAYER, SPACE, TEXT, YESNO, kind_type, list_of
from rulekit.pictures import svg
from rulekit.pictures.board import board_picture, extent_of
from rulekit.pictures.cards import card_picture, has_back, plain_back
from rulekit.pictures.layout import boards_of
from rulekit.pictures.routes import spaces_of
from rulekit.pictures.scenes import whole_boards
from rulekit.pictures.signs import behind_a_screen
from rulekit.pictures.spaces import LOOK_COLUMNS, space_picture
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import SILHOUETTE, STYLES, Theme
from rulekit.view.wording import Wording, capitalised, counted, listed, spaced

_MOST_IN_A_ROW = 8
_DIE_BY_ITS_SIDES = re.compile(r"d\d+|die")


@frozen
class BoxItem:
    text: str
    pictures: tuple[Picture, ...] = ()


@frozen
class Gallery:
    """The values of a kind, where they have pictures or cells of their own."""

    title: str
    items: tuple[BoxItem, ...]


@frozen
class SettingRow:
    name: str
    meaning: str
    value: str


def course_of(words: Wording, track: Track) -> str:
    text = extent_of(words, track) + (", and round again" if track.loops else "")
    text += f", leaving from {words.space(track.leaves)}" if track.leaves is not None else ""
    return text + (f" and coming out at {words.space(track.joins)}." if track.joins is not None else ".")


def way_told(theme: Theme, route: Route, seat: int) -> str:
    """As in `yard, 11 to 40, 1 to 10`."""
    runs: list[list[int]] = []
    for number in route.ways[seat]:
        run = runs[-1] if runs else []
        if run and abs(number - run[-1]) == 1 and _side_by_side(theme.parts, number, run[-1]):
            run.append(number)
        else:
            runs.append([number])
    names = ([theme.parts.look(f"space.{n}").label or theme.space_name(n) for n in run] for run in runs)
    text = ", ".join(f"{run[0]} to {run[-1]}" if run[2:] else ", ".join(run) for run in names)
    return text + (", and round again" if route.loops else "")


def _side_by_side(parts: Components, one: int, other: int) -> bool:
    name = parts.spaces[one].track
    track = parts.tracks.get(name)
    return name == parts.spaces[other].track and (
        not track or track.place_of(one)[1] == track.place_of(other)[1]
    )


def cards_counted(words: Wording, cards: CardSet) -> str:
    label, count = words.label(cards.name), len(cards.cards)
    if "card" in label.lower() or words.parts.look(cards.name).label:
        return f"{count:,} {label}"
    return counted(count, f"{label} card" if len(card_sets(words.parts)) > 1 else "card")


def faces_of(theme: Theme, cards: CardSet) -> dict[int, int]:
    """The first card that looks each way, and how many there are of it."""
    first: dict[tuple[object, ...], int] = {}
    return Counter(first.setdefault(tuple(theme.parts.cards[n].cells.values()), n) for n in cards.cards)


def is_only_a_pattern(parts: Components, board: Sequence[Track]) -> bool:
    """Whether it only gives its shape to each holder's own grid, so that no shared board is needed."""
    grid = board[0]
    is_key = any(v.each == SPACE and v.keys[0] in grid.spaces for v in parts.variables)
    holders = (*(v.holder for v in parts.variables), *(pile.holder for pile in parts.piles))
    is_written_on = grid.columns or any(parts.spaces[number].name for number in grid.spaces)
    return bool(grid.row_length and is_key) and not (parts.pawns or SPACE in holders or is_written_on)


def box_items(theme: Theme) -> Iterator[BoxItem]:
    parts, words = theme.parts, theme.wording
    whole = {board[0].name for board, _ in whole_boards(parts)}
    for board in (board for board in boards_of(parts) if not is_only_a_pattern(parts, board)):
        spaces = spaces_of(parts, board)
        main = board[0].spaces or spaces
        ends = tuple(space_picture(theme, number) for number in dict.fromkeys([main[0], main[-1]]))
        pictures = (board_picture(theme, board),) if board[0].name in whole else ends
        yield BoxItem(f"A board of {counted(len(spaces), 'space')}", pictures)
    for name, count in Counter(p.name for p in parts.pawns if not parts.is_bookkeeping(p.name)).items():
        pawns = [index for index, pawn in enumerate(parts.pawns) if pawn.name == name and pawn.ordinal <= 1]
        each = f", {count // len(pawns)} for each player" if count > len(pawns) else ""
        yield BoxItem(
            counted(count, words.label(name)) + each, tuple(map(theme.pawn, pawns[:_MOST_IN_A_ROW]))
        )
    for variable, pieces in markers(theme):
        text = f"Markers for the {words.label(variable.name)} of a space"
        look = parts.look(variable.name)
        if variable.type == PLAYER:
            text = f"{counted(look.pieces, 'disc') if look.pieces else 'Discs'} in each player's colour"
        elif look.pieces:
            text += f", {look.pieces:,} of each sort"
        yield BoxItem(text, tuple(pieces[:_MOST_IN_A_ROW]))
    for cards in card_sets(parts):
        sides = [card_picture(theme, card, side) for card in cards.cards[:1] for side in ("back", "front")]
        yield BoxItem(cards_counted(words, cards) + (", two-sided" if has_back(cards) else ""), tuple(sides))
    for variable, marker in card_markers(theme):
        label = words.label(variable.name).replace("{n}", "").strip()
        if variable.type == YESNO:
            yield BoxItem(
                f"Markers to clip to a card that is {'not ' * bool(variable.initial)}{label}", (marker,)
            )
        else:
            yield BoxItem(
                f"Markers and a pencil, to note the {label} of a card and clip that to it", (marker,)
            )
    for name, tokens in parts.tokens.items():
        yield BoxItem(tokens_told(words, tokens), (theme.token(name),))
    for name, text in dice_needed(theme):
        faces = tuple(theme.die_face(name, face) for face in parts.dice[name].faces[:_MOST_IN_A_ROW])
        yield BoxItem(capitalised(text), faces)
    if parts.faces and not card_sets(parts) and any(pile.sight == "owner" for pile in parts.piles):
        yield BoxItem(
            "A cup for each player, to hide their dice",
            (plain_back(theme, next(iter(parts.card_sets.values()))),),
        )
    if hidden := listed([words.label(variable.name) for variable in parts.variables if variable.secret]):
        screen = behind_a_screen(Picture(svg.words("?", Box(28, 28, 50, 50), 44), 56, 56, hidden), None)
        yield BoxItem(f"A screen for each player, to hide their {hidden}", (screen,))


def card_sets(parts: Components) -> list[CardSet]:
    """Without the sets of dice."""
    return [cards for cards in parts.card_sets.values() if not cards.faces]


def markers(theme: Theme) -> Iterator[tuple[Variable, list[Picture]]]:
    """The state of spaces that takes pieces to show, with one piece of each sort."""
    shown = (v for v in reversed(theme.parts.variables) if not theme.parts.is_bookkeeping(v.name))
    # State whose pieces are not counted shares them with other state of its type.
    held = {
        v.name if theme.parts.look(v.name).pieces else v.type: v
        for v in shown
        if v.holder == SPACE and not v.each
    }
    for variable in reversed(held.values()):
        if (of := variable.type) == PLAYER:
            yield variable, [theme.disc(seat) for seat in range(theme.most_players)]
        elif of.is_kind:
            yield variable, [theme.value(of, n) for n in range(len(theme.parts.kinds[of.name].values))]


def card_markers(theme: Theme) -> Iterator[tuple[Variable, Picture]]:
    """The state of cards, each with the slip that shows it."""
    for _, variable in theme.parts.card_variables:
        if not (variable.tokens or theme.parts.is_bookkeeping(variable.name)):
            label = theme.wording.label(variable.name).replace("{n}", "").strip()
            text = "not " * bool(variable.initial) + label if variable.type == YESNO else f"{label}\n____"
            body = svg.panel(Box(50, 50, 94, 94), svg.PAPER, stroke=svg.FAINT_INK, stroke_width=3)
            yield variable, Picture(body + svg.words(text, Box(50, 50, 84, 76), 26), 100, 100, label)


def tokens_told(words: Wording, tokens: Tokens) -> str:
    fewer = [
        f"{n:,} for {counted(players, 'player')}"
        for players, n in tokens.by_players.items()
        if n != tokens.count
    ]
    return words.tokens(tokens.name, tokens.count) + (f" (only {listed(fewer)})" if fewer else "")


def dice_needed(theme: Theme) -> Iterator[tuple[str, str]]:
    """Each die's name, and its count in words. The die of a set is listed again if it is rolled alone."""
    game, parts, in_sets = theme.game, theme.parts, set()
    for cards in parts.card_sets.values():
        if cards.faces:
            in_sets.add(name := parts.faces[cards.faces[0]].die)
            yield name, dice_told(theme, cards)
    rolled = {
        found.die for rule in game.rules for found in rule.statements() if isinstance(found, logic.Roll)
    }
    yield from ((name, die_told(theme, name)) for name in parts.dice if name in rolled or name not in in_sets)


def dice_told(theme: Theme, dice: CardSet) -> str:
    label = theme.parts.look(dice.name).label
    count = f"{len(dice.cards):,} {label}" if label else counted(len(dice.cards), "die", "dice")
    return f"{count} ({_faces_told(theme, theme.parts.faces[dice.faces[0]].die)})"


def die_told(theme: Theme, name: str) -> str:
    label = theme.wording.label(name)
    return f"{'a die' if _DIE_BY_ITS_SIDES.fullmatch(label) else label} ({_faces_told(theme, name)})"


def _faces_told(theme: Theme, name: str) -> str:
    die = theme.parts.dice[name]
    in_a_run = not die.type.is_kind and die.faces == tuple(range(die.faces[0], die.faces[0] + len(die.faces)))
    if in_a_run and len(die.faces) > 2:
        return f"{die.faces[0]} to {die.faces[-1]}"
    return theme.wording.value(list_of(die.type), die.faces)


def galleries(theme: Theme) -> Iterator[Gallery]:
    parts, words = theme.parts, theme.wording
    in_shadow = {
        column.type.item or column.type
        for cards in parts.card_sets.values()
        for column in cards.columns.values()
        if theme.look(column.name, within=cards.name).symbol in STYLES
    }
    in_rules = theme.game.with_defines(part for rule in theme.game.rules for part in rule.expressions())
    for name, kind in parts.kinds.items():
        if kind.is_built_in:
            continue
        of, items = kind_type(name), []
        columns = [column for column in kind.columns.values() if column.name not in LOOK_COLUMNS]
        drawn = any(theme.is_drawing(theme.look_of_value(of, n).symbol) for n in range(len(kind.values)))
        has_cells = columns and kind.values[0] != "face 1"
        # A sign that the rules call by its name needs a key.
        signs = {n for n in values_named(in_rules, of) if n is not None and theme.look_of_value(of, n).symbol}
        for value, row in enumerate(kind.rows):
            if not (drawn or has_cells or value in signs):
                continue
            cells = (row[c.name] if c.type == TEXT else words.cell(c, row[c.name], name) for c in columns)
            text = ", ".join(filter(None, [capitalised(words.value(of, value)), *cells]))
            styles = ("", SILHOUETTE)[: (drawn or value in signs) * (1 + (of in in_shadow))]
            pictures = tuple(theme.value(of, value, style=style) for style in styles)
            items.append(BoxItem(text, (theme.die_face(name, value),) if name in parts.dice else pictures))
        if items:
            special = "special " * (len(items) < len(kind.values))
            title = f"Each {special}{'face of the ' * (name in parts.dice)}{words.label(name)}"
            yield Gallery(title, tuple(items))


def setting_rows(theme: Theme) -> list[SettingRow]:
    return [
        SettingRow(
            name,
            setting.sentence.rstrip(".") or capitalised(spaced(name)),
            _setting_told(theme.wording, setting),
        )
        for name, setting in theme.parts.settings.items()
    ]


def _setting_told(words: Wording, setting: Setting) -> str:
    own = [
        f"{words.player(seat)}: {words.value(setting.type, value)}"
        for seat, value in enumerate(setting.by_seat)
        if value != setting.value
    ]
    return words.value(setting.type, setting.value) + (f" ({', '.join(own)})" if own else "")
