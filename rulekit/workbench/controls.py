"""What a click can change in a game: its settings, rules, house rules, spaces and cards."""

import re
from collections.abc import Iterable
from contextlib import suppress

from rulekit.base.errors import LoadError
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.loader.components.cards import spelling
from rulekit.model.components import Cells, Column, Components
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, SPACE, YESNO, Type, empty_value
from rulekit.pictures.cards import both_sides
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import cards_counted, faces_of
from rulekit.view.wording import Wording, capitalised, spaced
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.shelf import family_of, gist_of, shipped, title_in_family
from rulekit.workbench.tabletop import boards_json, picture_json

_MOST_FACES = 300


def cell_text(parts: Components, column: Column, cells: Cells) -> str:
    value = cells[column.name]
    return "" if value == empty_value(column.type) else spelling(parts, column.type, value)


def _input(words: Wording, of: Type) -> Json:
    """How the page asks for a value of this type. Each option has its spelling and its label."""
    parts = words.parts
    if of.is_kind or of == SPACE:
        values = range(len(parts.kinds[of.name].values)) if of.is_kind else parts.spaces
        options = [(spelling(parts, of, value), words.value(of, value)) for value in values]
        return {"input": "choice", "options": options}
    if of.item and of.item.is_kind:
        return {**_input(words, of.item), "input": "choices"}
    return {"input": {NUMBER: "number", YESNO: "switch"}.get(of, "text")}


def _columns(words: Wording, columns: Iterable[Column], table: str) -> list[Json]:
    def described(column: Column) -> Json:
        look = words.column_look(column.name, table)
        label, negative = (
            re.sub(r"\s*\+?\{n\}", "", text).strip() for text in (look.label, look.negative_label)
        )
        return {
            "name": column.name,
            "label": capitalised(label or spaced(column.name)),
            "hint": f"Below 0: {negative}." if negative and column.type == NUMBER else "",
            **_input(words, column.type),
        }

    return [described(column) for column in columns]


def _values(game: Game) -> dict[str, str]:
    parts = game.parts
    settings = {name: spelling(parts, found.type, found.value) for name, found in parts.settings.items()}
    return settings | {name: str(tokens.count) for name, tokens in parts.tokens.items()}


def _settings(game: Game, base: Game | None, text: RuleText) -> list[Json]:
    words, parts, were = Wording(game), game.parts, _values(base) if base else {}
    return [
        {
            "name": name,
            "label": capitalised(words.label(name).rpartition("/")[2]),
            "sentence": setting.sentence
            if (setting := parts.settings.get(name))
            else "How many the box holds.",
            "value": value,
            "was": were.get(name) if text.values_of(name) else None,
            **_input(words, setting.type if setting else NUMBER),
        }
        for name, value in _values(game).items()
    ]


def _rules(game: Game, base: Game | None, text: RuleText) -> list[Json]:
    """A rule that this file writes has no switch, since that would take the author's text away."""
    own, dropped = {node[0].name for node in text.find("rule", "ruling")}, text.drops()
    rules = {rule.name: rule for rule in (*(base.rules if base else ()), *game.rules)}
    return [
        {
            "name": name,
            "label": capitalised(spaced(name)),
            "sentence": rule.sentence,
            "section": rule.section,
            "words_only": not rule.reactions,
            "is_own": name in own,
            "on": name not in dropped,
            "source": source_json(rule.span),
        }
        for name, rule in rules.items()
    ]


def _house_rules(game: Game, text: RuleText) -> list[Json]:
    family, bases = family_of(game), text.bases()
    files, paths = {file.path for file in game.files}, library.shipped_games()
    return [
        {
            "name": name,
            "title": title_in_family(found),
            "about": gist_of(found),
            "on": name in bases,
            "is_inherited": name not in bases and paths[name] in files,
        }
        for name, found in shipped().items()
        if bases and found.base and family_of(found) == family
    ]


def _board(theme: Theme, base: Game | None) -> Json:
    parts, words = theme.parts, theme.wording
    before = base.parts.spaces if base else parts.spaces
    changed = [n for n, space in parts.spaces.items() if n not in before or before[n].cells != space.cells]
    cells = {
        number: {
            "table": space.track,
            "cells": {
                n: cell_text(parts, c, space.cells) for n, c in parts.tracks[space.track].columns.items()
            },
        }
        for number, space in parts.spaces.items()
        if space.track in parts.tracks and parts.tracks[space.track].columns
    }
    columns = {name: _columns(words, track.columns.values(), name) for name, track in parts.tracks.items()}
    return {"boards": boards_json(theme, changed), "spaces": cells, "columns": columns}


def _decks(theme: Theme) -> list[Json]:
    parts = theme.parts
    return [
        {
            "table": name,
            "title": capitalised(cards_counted(theme.wording, cards)),
            "columns": _columns(theme.wording, cards.columns.values(), name),
            "faces": [
                {
                    "card": card,
                    "copies": copies,
                    "picture": picture_json(both_sides(theme, card)),
                    "cells": {
                        n: cell_text(parts, c, parts.cards[card].cells) for n, c in cards.columns.items()
                    },
                }
                for card, copies in list(faces_of(theme, cards).items())[:_MOST_FACES]
            ],
        }
        for name, cards in parts.card_sets.items()
        if not cards.faces
    ]


def _inherited(request: Request, text: RuleText) -> Game | None:
    """The game with none of this file's lines, or if its bases clash, the first of them."""
    for head in text.find("variant"):
        for bases in (head.children[1:], head.children[1:2]):
            with suppress(LoadError):
                return request.with_text(f'variant "" of {", ".join(base.text for base in bases)}').load()
    return None


def _controls(request: Request) -> Json:
    """While the file has mistakes the switches still work, so that one which caused them can be put back."""
    text = RuleText(request.text)
    base = _inherited(request, text)
    try:
        game = request.load()
    except LoadError:
        if base is None:
            return {"loads": False}
        return {"loads": False, "rules": _rules(base, None, text), "house_rules": _house_rules(base, text)}
    theme = Theme(game)
    return {
        "loads": True,
        "settings": _settings(game, base, text),
        "rules": _rules(game, base, text),
        "house_rules": _house_rules(game, text),
        "board": _board(theme, base),
        "decks": _decks(theme),
    }


HANDLERS: dict[str, Handler] = {"controls": _controls}
