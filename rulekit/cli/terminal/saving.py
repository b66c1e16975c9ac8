"""A game in progress as a replay, with the seed and the seating in its `extra`."""

from pathlib import Path

from attrs import asdict, evolve
from platformdirs import user_data_path

from rulekit.cli.terminal.seating import Seating, sitters_from
from rulekit.engine.bots import Seat
from rulekit.engine.replays import SUFFIX, Replay, replay_text
from rulekit.errors import InputError
from rulekit.files import write_beside


def save(replay: Replay, seating: Seating, seed: int, path: Path) -> Path:
    """Where `path` cannot be written, the game goes to the user's own folder rather than being lost."""
    extra = {"seed": seed, "seats": seating.sitters, "bots": [asdict(bot) for bot in seating.bots]}
    replay = evolve(replay, extra={"play": extra})
    try:
        return write_beside(path, replay_text(replay, path.parent))
    except InputError:
        spare = user_data_path("rulekit") / f"game{SUFFIX}"
        return write_beside(spare, replay_text(replay, spare.parent))


def saved_setting(replay: Replay, path: Path) -> tuple[Seating, int] | None:
    """The seating and the seed. A replay from another command has none."""
    if "play" not in replay.extra:
        return None
    try:
        found = replay.extra["play"]
        bots = tuple(Seat(**bot) for bot in found["bots"])
        seating = Seating(sitters_from(found["seats"], replay.players), bots)
        if len(bots) + len(seating.people) == replay.players and all(
            isinstance(b.bot or "", str) for b in bots
        ):
            return seating, int(found["seed"])
    except (KeyError, TypeError, ValueError, OverflowError, InputError):
        pass
    raise InputError(f"{path} is a damaged saved game: its seats are not as they were saved.")
