"""The requests of the Play screen."""

from rulekit.quoting import command_line
from rulekit.workbench.query import Handler, Json, Query


def _command(query: Query) -> Json:
    return {"command": command_line(["rulekit", "play", query.game])}


HANDLERS: dict[str, Handler] = {"play_command": _command}
