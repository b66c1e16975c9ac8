"""The games to start from, and the first lines of a new house rule."""

import re
from functools import cache
from pathlib import Path

from rulekit.base.errors import InputError, LoadError
from rulekit.base.resources import shipped_folder
from rulekit.loader import library
from rulekit.loader.load import load, load_with_overrides
from rulekit.model.game import Game, player_range
from rulekit.pictures.cards import card_picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import box_items
from rulekit.view.wording import capitalised
from rulekit.workbench.owners_guide import guesses
from rulekit.workbench.request import Handler, Json, Request
from rulekit.workbench.tabletop import boards_json, picture_json

_LONGEST_NAME = 40
_CARDS_ON_A_COVER = 3


@cache
def shipped() -> dict[str, Game]:
    return {name: load(name) for name in library.shipped_games()}


def family_of(game: Game) -> str:
    """The original game's id if that is shipped, or else its file's name."""
    root = game.files[0]
    return root.path.stem if root.path and root.path.is_relative_to(shipped_folder("spec")) else root.name


def title_in_family(game: Game) -> str:
    """Beside its game, a variant need not repeat that game's title."""
    head = shipped().get(family_of(game), game)
    return capitalised(game.title.removeprefix(head.title).lstrip(":, ")) or game.title


def gist_of(game: Game) -> str:
    """A game's object, or what a variant's own rules say."""
    own = [rule.sentence for rule in game.rules if game.base and Path(rule.span.file.name).stem == game.id]
    return " ".join(own[:2]) or ("" if game.base else game.about)


def _cover(game: Game) -> list[Json]:
    """The board, or else a few cards, or else what is in the box."""
    theme, cards = Theme(game), len(game.parts.cards)
    if boards := boards_json(theme):
        return [{**boards[0], "spaces": ()}]
    some = sorted({cards * (2 * n + 1) // (2 * _CARDS_ON_A_COVER) for n in range(_CARDS_ON_A_COVER)})
    pictures = [card_picture(theme, card, "front") for card in some if cards]
    pictures = pictures or [picture for item in box_items(theme) for picture in item.pictures]
    return [picture_json(picture) for picture in pictures[-_CARDS_ON_A_COVER:]]


def _entry(reference: str, game: Game, *, cover: bool) -> Json:
    return {
        "game": reference,
        "title": game.title,
        "short_title": title_in_family(game),
        "about": gist_of(game),
        "players": player_range(game.players),
        "family": family_of(game),
        "is_variant": game.base is not None,
        "has_guide": bool(guesses(game)),
        "cover": _cover(game) if cover else [],
    }


def _shelf(request: Request) -> Json:
    games = [_entry(name, game, cover=not game.base) for name, game in shipped().items()]
    for name in request.get("files", list):
        try:
            games.append(_entry(name, load_with_overrides(str(name), sources=request.sources), cover=True))
        except LoadError as error:
            games.append({"game": name, "title": name, "mistakes": len(error.diagnostics), "cover": []})
    return {"games": games}


def _shipped_text(request: Request) -> Json:
    if not (path := library.shipped_games().get(request.game)):
        raise InputError(f"There is no game called `{request.game}`.")
    return {"text": path.read_text(encoding="utf-8")}


def file_name_for(title: str) -> str:
    stem = re.sub(r"[\W_]+", "-", title.lower())[:_LONGEST_NAME].strip("-") or "house-rule"
    # A file with a shipped game's name would become the base of its neighbours.
    return (f"my-{stem}" if stem in library.shipped_games() else stem) + library.SUFFIX


def _new_variant(request: Request) -> Json:
    base, title = request.load(), " ".join(request.get("title", str).split()) or "My house rule"
    name = library.as_base(re.sub(rf"(?i){re.escape(library.SUFFIX)}$", "", request.game))
    lines = (
        f"variant {library.quoted(title)} of {name}",
        "",
        f"# This plays like {library.quoted(base.title)}, but for what stands below.",
    )
    return {"name": file_name_for(title), "text": "\n".join(lines) + "\n"}


HANDLERS: dict[str, Handler] = {"shelf": _shelf, "shipped_text": _shipped_text, "new_variant": _new_variant}
