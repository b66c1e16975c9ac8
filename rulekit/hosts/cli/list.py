"""`rulekit list`"""

from argparse import ArgumentParser, Namespace

from rulekit.hosts.cli.options import add_json
from rulekit.hosts.terminal.output import say_json, say_lines, table_lines
from rulekit.loader.library import display_name, shipped_games
from rulekit.loader.load import load
from rulekit.model.game import Game


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> int:
    games = {display_name(path): load(name) for name, path in shipped_games().items()}
    if args.json:
        say_json({"games": [_as_json(game, file) for file, game in games.items()]})
    else:
        rows = [(game.id, _players(game), _base(game) or "", game.title) for game in games.values()]
        say_lines(table_lines([("id", "players", "variant of", "title"), *rows]))
    return 0


def _base(game: Game) -> str | None:
    return game.base.stem if game.base else None


def _players(game: Game) -> str:
    return f"{game.players[0]} to {game.players[-1]}" if len(game.players) > 1 else str(game.players[0])


def _as_json(game: Game, file: str) -> dict[str, object]:
    return {
        "id": game.id,
        "title": game.title,
        "about": game.about,
        "players": list(game.players),
        "base": _base(game),
        "file": file,
    }
