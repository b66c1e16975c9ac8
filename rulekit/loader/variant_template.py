"""The text of a new variant: with all that could be changed as comments, or with settings alone."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path
from textwrap import wrap

from rulekit.base.errors import InputError
from rulekit.base.quoting import command_line
from rulekit.loader import library
from rulekit.loader.components.cards import spelling
from rulekit.loader.table_export import Exported
from rulekit.model.game import Game

_WIDTH = 100
_HOW_TO_ADD = """
# A rule of your own has a name, a sentence and its logic. To put it in the place of one of
# the rules above, give it that rule's name and begin with `replace rule`.
#rule late_start "Seat 1 misses the first turn.":
#  when setup:
#    seat(1) misses a turn"""


def new_variant(base: Game, path: Path, *, tables: Sequence[Exported] = ()) -> str:
    """The text for a variant of `base` that is to be saved at `path`, beside its `tables`."""
    return "\n".join([_head(base, path), *_own_tables(base, tables), *_comments(base)]) + "\n"


def variant_with_settings(game: Game, path: Path | None) -> str:
    """The text for a variant that has the game's overrides. With no `path`, it is to lie beside its base."""
    found = filter(None, map(library.find_game, library.parts_of(game.reference)))
    folders = [base.resolve().parent for base in found if base not in library.shipped_games().values()]
    if path and not all(folder.is_relative_to(path.resolve().parent) for folder in folders):
        raise InputError(f"A variant must lie in the folder of its base, or above it, unlike {path}.")
    if path is None:
        path = Path(commonpath(folders) if folders else "", f"{game.id} tuned{library.SUFFIX}")
    lines = [re.sub(r"\s*=\s*", " = ", " ".join(f"set {one}".split()), count=1) for one in game.overrides]
    return "\n".join([_head(game, path), "", *lines]) + "\n"


def _head(base: Game, path: Path) -> str:
    title = " ".join(re.split(r"[-_\s]+", path.stem)).strip()
    joiner = " then " if library.is_in_order(base.reference) else ", "
    bases = joiner.join(_base_name(part, path) for part in library.parts_of(base.reference))
    return f"variant {library.quoted(title[:1].upper() + title[1:])} of {bases}"


def _base_name(reference: str, variant: Path) -> str:
    """How a variant at that path must name the game."""
    found, variant = library.find_game(reference), variant.resolve()
    assert found, "the base has been loaded"
    base = found.resolve()
    if found in library.shipped_games().values():
        name = base.stem
    elif base.is_relative_to(variant.parent):
        name = base.relative_to(variant.parent).as_posix().removesuffix(library.SUFFIX)
    else:
        beside = found.with_name(variant.stem)
        raise InputError(
            f"A variant must lie in the folder of its base, or above it. "
            f"Try: {command_line(['rulekit', 'new', beside, '--from', reference])}"
        )
    meant = library.find_base(name, variant)
    if meant is None:
        raise InputError(f"The name of a base must end in {library.SUFFIX}, and {reference} does not.")
    if meant.resolve() != base:
        flag = command_line(["--from", library.display_name(meant, shipped=False)])
        raise InputError(
            f"In that folder, `{name}` would mean the file {meant.name}. To build on that file, write: {flag}"
        )
    return library.as_base(name)


def _prose(text: str) -> list[str]:
    return ["", *wrap(text, _WIDTH, initial_indent="# ", subsequent_indent="# ")]


def _own_tables(base: Game, tables: Sequence[Exported]) -> Iterator[str]:
    if not tables:
        return
    yield from _prose(
        "Edit these tables in a spreadsheet, and save them as CSV again. Keep their headings, and the names "
        "that the rules use. If a track gets longer or shorter, change its numbers here too."
    )
    yield from (table.line for table in tables)
    if guessed := [remark.name for remark in base.remarks if remark.kind == "reconstructed"]:
        yield from _prose("Once a part is as in your copy, take the remark about it out of the rulebook.")
        yield from (f"#drop reconstructed {name}" for name in guessed)


def _comments(base: Game) -> Iterator[str]:
    parts = base.parts
    yield from _prose(
        f"So far this plays just like {library.quoted(base.title)}. To use a line below, remove its #."
    )
    if parts.settings or parts.tokens:
        yield "\n# ---- Settings"
    for name, setting in parts.settings.items():
        yield from _prose(setting.sentence)
        yield f"#set {name} = {spelling(parts, setting.type, setting.value)}"
        own = [(seat, value) for seat, value in enumerate(setting.by_seat or ()) if value != setting.value]
        yield from (
            f"#set {name} = {spelling(parts, setting.type, v)} for seat {seat + 1}" for seat, v in own
        )
    for name, tokens in parts.tokens.items():
        yield from _prose(f"How many {name} the box holds.")
        yield f"#set {name} = {name if tokens.by_players else tokens.count}" + " + 1" * bool(
            tokens.by_players
        )
    yield "\n# ---- Rules"
    for rule in base.rules:
        yield from _prose(rule.sentence)
        mark = "" if rule.reactions else "  # Words only: this changes the rulebook, and not the play."
        yield f"#drop {'ruling' if rule.is_ruling else 'rule'} {rule.name}{mark}"
    yield _HOW_TO_ADD
    if laws := [law for law in base.laws if law.name not in base.waivers]:
        yield "\n# ---- Laws. Waive one only if your rules break it on purpose."
    for law in laws:
        yield from _prose(law.sentence)
        yield f'#waive law {law.name} "Say why."'
