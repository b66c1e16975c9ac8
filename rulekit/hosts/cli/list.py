"""`rulekit list`"""

from argparse import ArgumentParser, Namespace

from rulekit.hosts.cli.options import add_json
from rulekit.hosts.terminal.output import say_json, say_lines, table_lines
from rulekit.loader.file_sources import DISK
from rulekit.loader.library import shipped_games
from rulekit.loader.load import base_path, load
from rulekit.loader.partial import declared
from rulekit.loader.variants.layers import Layer, LayerReader
from rulekit.syntax.mistakes import Mistakes


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> int:
    """It reads the files, but checks a game only to fill in what it is about."""
    reader = LayerReader(Mistakes(), DISK)
    games = [reader.from_reference(name, (), "") for name in shipped_games()]
    if args.json:
        say_json({"games": [*map(_as_json, games)]})
    else:
        rows = [(game.id, _in_words(_players(game)), _base(game) or "", game.title) for game in games]
        say_lines(table_lines([("id", "players", "variant of", "title"), *rows]))
    return 0


def _base(game: Layer) -> str | None:
    return base.stem if (base := base_path(game)) else None


def _players(game: Layer) -> range:
    lines = (declared(item) for layer in game.lineage() for item in layer.items)
    fewest, most = [line for line in lines if line.kind == "players"][-1]
    return range(int(fewest.text), int((most or fewest).text) + 1)


def _in_words(players: range) -> str:
    return f"{players[0]} to {players[-1]}" if len(players) > 1 else str(players[0])


def _as_json(game: Layer) -> dict[str, object]:
    return {
        "id": game.id,
        "title": game.title,
        "about": load(game.id).about,
        "players": list(_players(game)),
        "base": _base(game),
        "file": game.file.name,
    }
