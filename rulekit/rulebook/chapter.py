"""Writes one game's part of the site: its rulebook, its sheets to print, and their pictures."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from attrs import evolve, frozen

from rulekit.engine.examples import run_examples
from rulekit.engine.machine import prepare
from rulekit.model import logic
from rulekit.model.components import Track
from rulekit.model.game import Game, player_range
from rulekit.model.rule_analysis import logic_of
from rulekit.pictures.board import MOST_SPACES_DRAWN, board_picture
from rulekit.pictures.cards import both_sides, has_words
from rulekit.pictures.layout import boards_of
from rulekit.pictures.routes import spaces_of
from rulekit.pictures.score_sheets import ScoreSheet, blank_sheets, score_sheets
from rulekit.pictures.signs import behind_a_screen, turn_order_picture
from rulekit.pictures.svg import Picture, cut_texts
from rulekit.pictures.symbols import Theme
from rulekit.rulebook import contents, print_and_play
from rulekit.rulebook.changes import NO_CHANGES, Novelties, changes_of
from rulekit.rulebook.doubts import Doubts, doubts_of
from rulekit.rulebook.examples import worked_examples
from rulekit.rulebook.laws import ALWAYS, SOMETIMES, promises_of, warnings_of
from rulekit.rulebook.legend import Entry, legend_of
from rulekit.rulebook.markup import render
from rulekit.rulebook.measurements import HowItPlays
from rulekit.rulebook.outline import Stage, outline_of
from rulekit.rulebook.picture_set import Album, Image
from rulekit.view.english.rules import rule_in_words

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
    stages: Mapping[str, Stage]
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
    is_printed: bool


def write_chapter(
    name: str,
    game: Game,
    base: Game | None,
    ancestors: Mapping[Path, Game],
    base_page: str,
    plays: HowItPlays,
    log_fields: Sequence[Mapping[str, str]],
) -> Chapter:
    """`name` and `base_page` name pages. The latter is empty if the base has none in this site.

    `ancestors` has the game of each rule file that this one builds on.
    """
    theme, album = Theme(game), Album()
    runs = run_examples(prepare(game, trace=True, examples=True)) if game.examples else []
    examples, doubts = worked_examples(game, theme, runs), doubts_of(game, runs, ancestors)
    promises, outline = promises_of(game, plays, runs), outline_of(game)
    holding = [law.name for law in promises if law.status in (ALWAYS, SOMETIMES)]
    changes = changes_of(game, base, holding) if base else NO_CHANGES
    game = evolve(game, title=" ".join(game.title.split()) or name)
    boards = [_board(_with_marks(game, doubts), theme, board, changes) for board in boards_of(game.parts)]
    items = list(contents.box_items(theme))
    card_width = print_and_play.card_width(theme)
    two_sided, one_sided = (
        list(print_and_play.card_sheets(theme, card_width, two_sided=both)) for both in (True, False)
    )
    pieces = list(print_and_play.piece_sheets(theme))
    forms = [_form(theme, sheet) for sheet in score_sheets(game.parts)]
    printable = bool(boards or two_sided or one_sided or any(form.blanks for form in forms))
    fill = partial(
        render,
        name=name,
        game=game,
        boards=boards,
        forms=forms,
        doubt=doubts.about,
        image=album.add,
        words=theme.wording,
    )
    reverses = any(
        isinstance(found, logic.ReverseOrder) for rule in game.rules for found in rule.statements()
    )
    markdown = fill(
        "rulebook.md.jinja",
        base=base,
        base_page=base_page,
        changes=changes,
        players=player_range(game.players),
        turn_order=turn_order_picture(theme, game.players[-1]) if reverses else None,
        items=items,
        galleries=list(contents.galleries(theme)),
        decks=_decks(theme, changes),
        settings=contents.setting_rows(theme),
        sections=outline.sections,
        in_short=outline.in_short,
        left_out=outline.left_out,
        examples=examples.of_rule,
        featured=examples.featured,
        logic_of=partial(logic_of, game),
        in_words=partial(rule_in_words, game),
        promises=promises,
        plays=plays,
        log_fields=log_fields,
        printable=printable,
    )
    files = {}
    if printable:
        dice = [text for _, text in contents.dice_needed(theme)]
        files[f"print/{name}.html"] = fill(
            "sheets.html.jinja",
            two_sided=two_sided,
            one_sided=one_sided,
            pieces=pieces,
            card_width=card_width,
            card_height=print_and_play.card_height(
                theme, [board.picture for board in boards if board.picture]
            ),
            dice=dice,
            sheets=print_and_play,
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
        stages={section.heading: section.stage for section in outline.sections},
        markdown=markdown,
        files=files | album.files,
        warnings=(
            *warnings_of(game, promises),
            *examples.warnings,
            *doubts.warnings,
            *outline.warnings,
            *_cut_texts(game, album),
        ),
    )


def _cut_texts(game: Game, album: Album) -> Iterator[str]:
    for text in dict.fromkeys(text for document in album.files.values() for text in cut_texts(document)):
        yield f'{game.id}: a picture has no room for all of "{text[:60]}…". Shorten it.'


def _with_marks(game: Game, doubts: Doubts) -> Game:
    """For a legend, which quotes sentences as plain text."""
    rules = (
        evolve(rule, sentence=f"{rule.sentence} (In doubt.)") if doubts.about("rule", rule.name) else rule
        for rule in game.rules
    )
    return evolve(game, rules=tuple(rules))


def _board(game: Game, theme: Theme, board: Sequence[Track], changes: Novelties) -> Board:
    spaces = set(spaces_of(game.parts, board))
    draw = partial(board_picture, theme, board, changed=changes.spaces)
    return Board(
        draw() if len(spaces) <= MOST_SPACES_DRAWN else None,
        draw(widest=_NARROW_COLUMNS) if len(spaces) <= _MOST_SPACES_NARROW else None,
        tuple(contents.course_of(theme.wording, track) for track in board),
        tuple(legend_of(game, theme, board)),
        bool(spaces & changes.spaces),
        not contents.is_only_a_pattern(game.parts, board),
    )


@frozen
class SheetToFill:
    """A score sheet or a grid to fill in. The rulebook shows one as a `sample`, and `blanks` are printed."""

    title: str
    about: str
    sample: Picture | None
    blanks: tuple[Picture, ...]


def _form(theme: Theme, sheet: ScoreSheet) -> SheetToFill:
    blanks, first, words = blank_sheets(theme, sheet, theme.most_players), sheet.first, theme.wording
    assert first.each
    holder, key = words.label(first.holder.name), words.label(first.each.name)
    if sheet.grid:
        about = f"There is a grid like this for each {holder}."
    else:
        about = (
            f"There is a row for each {key}, and a {'sheet' if first.secret else 'column'} for each {holder}."
        )
    if not sheet.grid and (ticks := sheet.labels(theme, ticked=True)):
        about += f" A tick means {ticks}."
    about += " Keep yours secret." * first.secret + " It is too large to draw." * (not blanks)
    sample = blanks[0] if blanks else None
    shown = behind_a_screen(sample, 0) if sample and first.secret else sample
    return SheetToFill(sheet.title(theme), about, shown, tuple(blanks))


@frozen
class Deck:
    """Each face has its picture, its number of copies and its mark as a change."""

    title: str
    faces: tuple[tuple[Picture, int, str], ...]
    left_out: int
    has_words: bool


def _decks(theme: Theme, changes: Novelties) -> list[Deck]:
    decks = []
    for cards in contents.card_sets(theme.parts):
        faces = list(contents.faces_of(theme, cards).items())
        shown = (
            (both_sides(theme, card), copies, changes.cards.get(theme.parts.cards[card].face, ""))
            for card, copies in faces[:MOST_CARDS_SHOWN]
        )
        title = "The " + contents.cards_counted(theme.wording, cards)
        decks.append(
            Deck(title, tuple(shown), max(0, len(faces) - MOST_CARDS_SHOWN), has_words(theme, cards))
        )
    return decks
