"""What is in the box, counted from the model."""

import re
from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from rulekit.engine.story.wording import Wording, capitalised, counted, spaced
from rulekit.model.components import CardSet, Track
from rulekit.model.types import TEXT, kind_type, list_of
from rulekit.rulebook.pictures.board import extent_of
from rulekit.rulebook.pictures.cards import card_picture, has_back
from rulekit.rulebook.pictures.layout import boards_of
from rulekit.rulebook.pictures.routes import spaces_of
from rulekit.rulebook.pictures.spaces import LOOK_COLUMNS, space_picture
from rulekit.rulebook.pictures.svg import Picture
from rulekit.rulebook.pictures.symbols import SILHOUETTE, STYLES, Artist

_MOST_IN_A_ROW = 8
_DIE_BY_ITS_SIDES = re.compile(r"d\d+|die")


@frozen
class Item:
    text: str
    pictures: tuple[Picture, ...] = ()


@frozen
class Gallery:
    """The values of a kind, where they have pictures or cells of their own."""

    title: str
    items: tuple[Item, ...]


@frozen
class SettingRow:
    name: str
    meaning: str
    value: str


def course_of(words: Wording, track: Track) -> str:
    text = extent_of(words, track) + (", and round again" if track.loops else "")
    text += f", leaving from {words.space(track.leaves)}" if track.leaves is not None else ""
    return text + (f" and coming out at {words.space(track.joins)}." if track.joins is not None else ".")


def cards_counted(words: Wording, cards: CardSet) -> str:
    label, count = words.label(cards.name), len(cards.cards)
    if "card" in label.lower() or words.parts.look(cards.name).label:
        return f"{count:,} {label}"
    return counted(count, f"{label} card" if len(words.parts.card_sets) > 1 else "card")


def faces_of(artist: Artist, cards: CardSet) -> dict[int, int]:
    """The first card that looks each way, and how many there are of it."""
    first: dict[tuple[object, ...], int] = {}
    return Counter(first.setdefault(tuple(artist.parts.cards[n].cells.values()), n) for n in cards.cards)


def box_items(artist: Artist) -> Iterator[Item]:
    parts, words = artist.parts, artist.wording
    for board in boards_of(parts):
        spaces = spaces_of(parts, board)
        main = board[0].spaces or spaces
        ends = tuple(space_picture(artist, number) for number in dict.fromkeys([main[0], main[-1]]))
        yield Item(f"A board of {counted(len(spaces), 'space')}", ends)
    for name, count in Counter(pawn.name for pawn in parts.pawns).items():
        pawns = [index for index, pawn in enumerate(parts.pawns) if pawn.name == name and pawn.ordinal <= 1]
        each = f", {count // len(pawns)} for each player" if count > len(pawns) else ""
        yield Item(counted(count, words.label(name)) + each, tuple(map(artist.pawn, pawns[:_MOST_IN_A_ROW])))
    for cards in parts.card_sets.values():
        sides = [card_picture(artist, card, side) for card in cards.cards[:1] for side in ("back", "front")]
        yield Item(cards_counted(words, cards) + (", two-sided" if has_back(cards) else ""), tuple(sides))
    for name, tokens in parts.tokens.items():
        yield Item(words.tokens(name, tokens.count), (artist.token(name),))
    for name, die in parts.dice.items():
        faces = tuple(artist.die_face(name, face) for face in die.faces[:_MOST_IN_A_ROW])
        yield Item(capitalised(die_told(artist, name)), faces)


def die_told(artist: Artist, name: str) -> str:
    die, label = artist.parts.dice[name], artist.wording.label(name)
    in_a_run = not die.type.is_kind and die.faces == tuple(range(die.faces[0], die.faces[0] + len(die.faces)))
    faces = artist.wording.value(list_of(die.type), die.faces)
    faces = f"{die.faces[0]} to {die.faces[-1]}" if in_a_run and len(die.faces) > 2 else faces
    return f"{'a die' if _DIE_BY_ITS_SIDES.fullmatch(label) else label} ({faces})"


def galleries(artist: Artist) -> Iterator[Gallery]:
    parts, words = artist.parts, artist.wording
    in_shadow = {
        column.type.item or column.type
        for cards in parts.card_sets.values()
        for column in cards.columns.values()
        if artist.look(column.name, within=cards.name).symbol in STYLES
    }
    for name, kind in parts.kinds.items():
        of, items = kind_type(name), []
        columns = [column for column in kind.columns.values() if column.name not in LOOK_COLUMNS]
        drawn = any(artist.is_drawing(artist.look_of_value(of, n).symbol) for n in range(len(kind.values)))
        for value, row in enumerate(kind.rows if drawn or (columns and kind.values[0] != "face 1") else ()):
            cells = (row[c.name] if c.type == TEXT else words.cell(c, row[c.name], name) for c in columns)
            text = ", ".join(filter(None, [capitalised(words.value(of, value)), *cells]))
            styles = ("", SILHOUETTE)[: drawn * (1 + (of in in_shadow))]
            pictures = tuple(artist.value(of, value, style=style) for style in styles)
            items.append(Item(text, (artist.die_face(name, value),) if name in parts.dice else pictures))
        if items:
            yield Gallery(f"Each {'face of the ' * (name in parts.dice)}{words.label(name)}", tuple(items))


def setting_rows(artist: Artist) -> list[SettingRow]:
    return [
        SettingRow(
            name,
            setting.sentence.rstrip(".") or capitalised(spaced(name)),
            artist.wording.value(setting.type, setting.value),
        )
        for name, setting in artist.parts.settings.items()
    ]
