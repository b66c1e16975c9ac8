"""Writes one game's part of the site: its rulebook, its sheets to print, and their pictures."""

from collections.abc import Mapping, Sequence
from functools import partial

from attrs import evolve, frozen

from rulekit.model.components import Track
from rulekit.model.game import BUILTIN_LAWS, Game, player_range
from rulekit.rulebook import contents, sheets
from rulekit.rulebook.album import Album, Image
from rulekit.rulebook.changes import NO_CHANGES, Changes, changes_of
from rulekit.rulebook.figures import HowItPlays
from rulekit.rulebook.legend import Entry, legend_of
from rulekit.rulebook.markup import render
from rulekit.rulebook.outline import sections_of
from rulekit.rulebook.pictures.board import MOST_SPACES_DRAWN, board_picture
from rulekit.rulebook.pictures.cards import both_sides
from rulekit.rulebook.pictures.layout import boards_of
from rulekit.rulebook.pictures.svg import Picture
from rulekit.rulebook.pictures.symbols import Artist
from rulekit.rulebook.reading import logic_of
from rulekit.rulebook.stale import Restater
from rulekit.rulebook.worked import worked_examples

MOST_CARDS_SHOWN = 300
_NARROW_COLUMNS, _MOST_SPACES_NARROW = 5, 70


@frozen
class Chapter:
    """`family` names the original game's file. `files` are by their path from the top of the site."""

    name: str
    title: str
    about: str
    players: str
    family: str
    is_variant: bool
    cover: Image | None
    markdown: str
    files: Mapping[str, str]
    warnings: tuple[str, ...]


@frozen
class Board:
    """`narrow` is for a phone. A board that is too large to draw has no picture."""

    picture: Picture | None
    narrow: Picture | None
    courses: tuple[str, ...]
    legend: tuple[Entry, ...]
    starred: bool


def write_chapter(
    name: str,
    game: Game,
    base: Game | None,
    base_page: str,
    plays: HowItPlays,
    log_fields: Sequence[Mapping[str, str]],
) -> Chapter:
    """`name` and `base_page` name pages. The latter is empty if the base has none in this site."""
    artist, album, restater = Artist(game), Album(), Restater(game, base)
    changes = changes_of(game, base, restater) if base else NO_CHANGES
    examples = worked_examples(game, artist, restater, changes.rules)
    game = evolve(_restated(game, restater), title=" ".join(game.title.split()) or name)
    boards = [_board(game, artist, board, changes) for board in boards_of(game.parts)]
    items = list(contents.box_items(artist))
    two_sided, one_sided = (list(sheets.card_sheets(artist, two_sided=both)) for both in (True, False))
    pieces = list(sheets.piece_sheets(artist))
    printable = bool(boards or two_sided or one_sided)
    fill = partial(render, name=name, game=game, boards=boards, image=album.add, words=artist.wording)
    markdown = fill(
        "rulebook.md.jinja",
        base=base,
        base_page=base_page,
        changes=changes,
        players=player_range(game.players),
        items=items,
        galleries=list(contents.galleries(artist)),
        decks=_decks(artist, changes),
        settings=contents.setting_rows(artist),
        sections=sections_of(game),
        examples=examples.of_rule,
        in_doubt=examples.in_doubt,
        featured=examples.featured,
        logic_of=partial(logic_of, game),
        promises=_promises(game, plays),
        plays=plays,
        log_fields=log_fields,
        printable=printable,
    )
    files = {}
    if printable:
        dice = [contents.die_told(artist, die) for die in game.parts.dice]
        files[f"print/{name}.html"] = fill(
            "sheets.html.jinja",
            two_sided=two_sided,
            one_sided=one_sided,
            pieces=pieces,
            dice=dice,
            limits=sheets,
        )
    covers = [*(board.picture for board in boards), *(item.pictures[-1] for item in items if item.pictures)]
    cover = next((album.add(picture) for picture in covers if picture), None)
    return Chapter(
        name=name,
        title=game.title,
        about=game.about,
        players=player_range(game.players),
        family=game.files[0].name,
        is_variant=base is not None,
        cover=cover,
        markdown=markdown,
        files=files | album.files,
        warnings=(*examples.warnings, *_broken_laws(game, plays), *dict.fromkeys(restater.warnings)),
    )


def _broken_laws(game: Game, plays: HowItPlays) -> list[str]:
    return [
        f"{game.id}: the law `{name}` fails in play, and the rulebook says so. `rulekit conform` tells why."
        for name in sorted(plays.broken - game.waivers.keys())
    ]


def _restated(game: Game, restater: Restater) -> Game:
    return evolve(
        game,
        rules=tuple(evolve(r, sentence=restater.restated(r.sentence, r.span)) for r in game.rules),
        laws=tuple(evolve(law, sentence=restater.restated(law.sentence, law.span)) for law in game.laws),
    )


def _board(game: Game, artist: Artist, board: Sequence[Track], changes: Changes) -> Board:
    spaces = {number for track in board for number in track.spaces}
    draw = partial(board_picture, artist, board, changed=changes.spaces)
    return Board(
        draw() if len(spaces) <= MOST_SPACES_DRAWN else None,
        draw(widest=_NARROW_COLUMNS) if len(spaces) <= _MOST_SPACES_NARROW else None,
        tuple(contents.course_of(artist.wording, track) for track in board),
        tuple(legend_of(game, artist, board)),
        bool(spaces & changes.spaces),
    )


@frozen
class Deck:
    """Each face has its picture, its number of copies and its mark as a change."""

    title: str
    faces: tuple[tuple[Picture, int, str], ...]
    left_out: int


def _decks(artist: Artist, changes: Changes) -> list[Deck]:
    decks = []
    for cards in artist.parts.card_sets.values():
        faces = list(contents.faces_of(artist, cards).items())
        shown = (
            (both_sides(artist, card), copies, changes.cards.get(artist.parts.cards[card].face, ""))
            for card, copies in faces[:MOST_CARDS_SHOWN]
        )
        title = "The " + contents.cards_counted(artist.wording, cards)
        decks.append(Deck(title, tuple(shown), max(0, len(faces) - MOST_CARDS_SHOWN)))
    return decks


def _promises(game: Game, plays: HowItPlays) -> dict[str, list[tuple[str, str]]]:
    """The laws that hold always, or sometimes; those seen to fail; and the waived ones with their reasons."""
    promises: dict[str, list[tuple[str, str]]] = {k: [] for k in ("always", "sometimes", "broken", "waived")}
    only_sometimes = {law.name for law in game.laws if law.sometimes and not (law.always or law.reactions)}
    seen_to_end = plays.rows and not any(row.unfinished for row in plays.rows)
    ending = {"game_ends": BUILTIN_LAWS["game_ends"]} if seen_to_end else {}
    waived_builtin = {name: text for name, text in BUILTIN_LAWS.items() if name in game.waivers}
    for name, sentence in ({law.name: law.sentence for law in game.laws} | ending | waived_builtin).items():
        if waiver := game.waivers.get(name):
            promises["waived"].append((sentence, waiver.reason))
        elif name in plays.broken:
            promises["broken"].append((sentence, ""))
        else:
            promises["sometimes" if name in only_sometimes else "always"].append((sentence, ""))
    return promises
