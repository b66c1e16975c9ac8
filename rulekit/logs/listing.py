"""Lists what a game's log can hold, as plain data for its docs page."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import frozen

from rulekit.core.state import state_arrays
from rulekit.engine.state import State
from rulekit.logs.fields import state_fields, written_field
from rulekit.logs.parser import VERSION
from rulekit.logs.values import Values
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Stmt, argument_of, expressions_in
from rulekit.model.types import CARD, NUMBER, YESNO, Type
from rulekit.view.wording import listed

_MOST_IN_EXAMPLE = 3


@frozen
class LogField:
    """`group` is "line" for a kind of line, and "state" for a field of `state`. `example` is JSON."""

    group: str
    name: str
    meaning: str
    example: str


def log_fields(game: Game) -> list[LogField]:
    values, state = Values(game), State([*state_arrays(game)], game.players[0])
    fields = [LogField("line", name, meaning, _json(line)) for name, meaning, line in _lines(game, values)]
    for name, field in state_fields(game).items():
        written = written_field(game, values, field, state)
        if isinstance(written, dict):
            written = dict(list(written.items())[:_MOST_IN_EXAMPLE])
        fields.append(LogField("state", name, field.meaning, f"{_json(name)}: {_json(written)}"))
    return fields


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(game: Game, values: Values) -> Iterator[tuple[str, str, dict[str, Any]]]:
    parts, statements = game.parts, list(game.statements())
    yield "rulekit_log", "A game begins.", {"rulekit_log": VERSION, "players": game.players[0]}
    if any(isinstance(statement, logic.Shuffle) for statement in statements) and parts.cards:
        columns = listed([f"`{name}`" for name in parts.card_columns])
        meaning = "A card comes out of a shuffled pile." + (f" Its columns: {columns}." if columns else "")
        yield "card", meaning, {"card": values.write(CARD, 0)}
    for die in parts.dice.values():
        line = {"roll": values.write(die.type, die.faces[0]), "die": die.name}
        yield "roll", f"The die `{die.name}` is rolled.", line
    for of in _random_types(game, statements):
        yield "random", f"Chance picks {of}.", {"random": _any_value(game, values, of)}
    asked = {
        statement.choice: statement.optional
        for statement in statements
        if isinstance(statement, logic.Choose)
    }
    for name, optional in asked.items():
        of = game.choices[name]
        meaning = f"A player decides at `{name}`. The value is {'true' if of == YESNO else of}"
        meaning += ", or null to decline." if optional else "."
        yield "choice", meaning, {"choice": name, "player": 1, "value": _any_value(game, values, of)}
    yield (
        "turn",
        "A turn is over. `state` has any of the state fields.",
        {"turn": 1, "player": 1, "state": {}},
    )
    yield "winners", "The game is over.", {"winners": [1]}
    if "game_ends" in game.waivers:
        yield "unfinished", "The program gives up a game that does not end.", {"unfinished": True}


def _random_types(game: Game, statements: list[Stmt]) -> list[Type]:
    whole = [*(define.body for define in game.defines), *(r.guard for _, r in game.reactions() if r.guard)]
    parts = [*expressions_in(statements), *(part for expr in whole for part in expr.walk())]
    return list(dict.fromkeys(p.type for p in parts if argument_of(Builtin.RANDOM, p)))


def _any_value(game: Game, values: Values, of: Type) -> Any:
    with suppress(IndexError):
        first = min(game.parts.spaces, default=0) if of.name == "space" else int(of in (NUMBER, YESNO))
        return values.write(of, () if of.item else first)
    return None
