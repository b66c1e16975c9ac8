"""What a click can change in a game: its settings, rules, house rules, spaces and cards."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.loader.analysis import Analysis
from rulekit.loader.components.cards import spelling
from rulekit.loader.table_export import cell_text, table_names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import CardSet, Column
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, SPACE, YESNO, Type
from rulekit.pictures.cards import both_sides
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import cards_counted, faces_of
from rulekit.view.wording import Wording, capitalised, spaced
from rulekit.workbench.board_edits import can_be_reshaped
from rulekit.workbench.card_edits import face_of, with_cards_put_back
from rulekit.workbench.edits import analysed, inherited
from rulekit.workbench.owners_guide import guide
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.shelf import family_of, gist_of, shipped, title_in_family
from rulekit.workbench.table_text import declaration_of, values_in_a_cell
from rulekit.workbench.tabletop import boards_json, picture_json

_MOST_FACES = 300
_Faces = dict[tuple[str, ...], Callable[[], Json]]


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


def _columns(words: Wording, columns: Iterable[Column], declaration: Declaration) -> list[Json]:
    def described(column: Column) -> Json:
        look = words.column_look(column.name, declaration.name)
        label, negative = (
            re.sub(r"\s*\+?\{n\}", "", text).strip() for text in (look.label, look.negative_label)
        )
        return {
            "name": column.name,
            "label": capitalised(label or spaced(column.name)),
            "hint": f"Below 0: {negative}." if negative and column.type == NUMBER else "",
            "count": values_in_a_cell(declaration, column.name),
            **_input(words, column.type),
        }

    return [described(column) for column in columns]


def _values(game: Game) -> dict[str, str]:
    parts = game.parts
    settings = {name: spelling(parts, found.type, found.value) for name, found in parts.settings.items()}
    return settings | {name: str(tokens.count) for name, tokens in parts.tokens.items()}


def label_of(words: Wording, name: str) -> str:
    return capitalised(words.label(name).rpartition("/")[2])


def least_of(name: str, *games: Game | None) -> int | None:
    """A click takes a number below 0 only if the game itself has it there. In the text, anything goes."""
    settings = (game.parts.settings.get(name) for game in games if game)
    return None if any(setting and setting.value < 0 for setting in settings) else 0


def _settings(game: Game, base: Game | None, text: RuleText) -> list[Json]:
    words, parts, were = Wording(game), game.parts, _values(base) if base else {}
    return [
        {
            "name": name,
            "label": label_of(words, name),
            "least": least_of(name, game, base),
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


def _board(theme: Theme, analysis: Analysis, base: Game | None) -> Json:
    parts, words = theme.parts, theme.wording
    before = base.parts.spaces if base else parts.spaces
    changed = [
        n
        for n, space in parts.spaces.items()
        if n not in before or (before[n].name, before[n].cells) != (space.name, space.cells)
    ]
    spaces = {
        number: {
            "table": track.name,
            "name": space.name,
            "cells": {n: cell_text(parts, c, space.cells) for n, c in track.columns.items()},
        }
        for number, space in parts.spaces.items()
        if (track := parts.tracks.get(space.track))
    }
    tracks = [
        {
            "table": name,
            "title": label_of(words, name),
            "first": track.spaces[0],
            "length": len(track.spaces),
            "leaves": track.leaves,
            "joins": track.joins,
            "columns": _columns(words, track.columns.values(), declaration_of(analysis, name)),
        }
        for name, track in parts.tracks.items()
    ]
    return {
        "boards": boards_json(theme, changed),
        "spaces": spaces,
        "tracks": tracks,
        "can_be_reshaped": can_be_reshaped(parts),
    }


def _faces(theme: Theme, cards: CardSet) -> _Faces:
    """Pictures are drawn only of those that are shown."""

    def described(card: int, copies: int) -> Json:
        cells = dict(zip(cards.columns, face_of(theme.parts, card), strict=True))
        return {
            "card": card,
            "copies": copies,
            "picture": picture_json(both_sides(theme, card)),
            "cells": cells,
        }

    counts = faces_of(theme, cards)
    return {face_of(theme.parts, card): partial(described, card, copies) for card, copies in counts.items()}


def _deck(request: Request, theme: Theme, analysis: Analysis, base: Game | None, cards: CardSet) -> Json:
    """`gone` has the cards that a house rule or this file has taken out, to be brought back."""
    faces, gone, text = _faces(theme, cards), _Faces(), RuleText(request.text)
    restored = with_cards_put_back(text, cards.name)
    original = shipped().get(family_of(theme.game)) if base else None
    for game in (analysed(request, restored).game if restored != text else None, base, original):
        earlier = game.parts.card_sets.get(cards.name) if game else None
        if game and earlier and [*earlier.columns] == [*cards.columns]:
            gone |= {face: found for face, found in _faces(Theme(game), earlier).items() if face not in faces}
    return {
        "table": cards.name,
        "title": capitalised(cards_counted(theme.wording, cards)),
        "columns": _columns(theme.wording, cards.columns.values(), declaration_of(analysis, cards.name)),
        "faces": [described() for described in islice(faces.values(), _MOST_FACES)],
        "gone": [described() for described in islice(gone.values(), _MOST_FACES)],
        "unshown": sum(max(0, len(found) - _MOST_FACES) for found in (faces, gone)),
    }


def _tables(words: Wording) -> list[Json]:
    """A kind also has its values."""
    kinds = {name: kind for name, kind in words.parts.kinds.items() if name not in words.parts.dice}
    return [
        {
            "table": name,
            "title": label_of(words, name),
            "values": kinds[name].values if name in kinds else None,
        }
        for name in table_names(words.parts)
    ]


def _controls(request: Request) -> Json:
    """While the file has mistakes the switches still work, so that one which caused them can be put back."""
    text = RuleText(request.text)
    base = inherited(request, text)
    analysis = analysed(request, text)
    if (game := analysis.game) is None:
        if base is None:
            return {"loads": False}
        return {"loads": False, "rules": _rules(base, None, text), "house_rules": _house_rules(base, text)}
    theme = Theme(game)
    return {
        "loads": True,
        "settings": _settings(game, base, text),
        "rules": _rules(game, base, text),
        "laws": [{"name": law.name, "sentence": law.sentence} for law in game.laws if not law.inherited],
        "house_rules": _house_rules(game, text),
        "board": _board(theme, analysis, base),
        "decks": [
            _deck(request, theme, analysis, base, cards)
            for cards in game.parts.card_sets.values()
            if not cards.faces
        ],
        "tables": _tables(theme.wording),
        "guide": guide(game, base),
    }


HANDLERS: dict[str, Handler] = {"controls": _controls}
