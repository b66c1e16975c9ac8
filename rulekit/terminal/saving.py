"""A game in progress as a replay, with the seed and the seating in its `extra`."""

from contextlib import suppress
from os.path import lexists
from pathlib import Path

from attrs import asdict, evolve
from platformdirs import user_data_path

from rulekit.engine.bots.seeded import Seat
from rulekit.engine.replay.format import SUFFIX, Replay, replay_text
from rulekit.errors import InputError
from rulekit.files import holds, numbered, remove, write_new, write_over
from rulekit.terminal.seating import Seating, sitters_from


class SaveFile:
    """Holds a game as it goes, since Windows ends a process at once when its window is closed.

    Only the autosave is ever replaced or removed: a file that this object made, and nobody has changed.
    """

    def __init__(self, path: Path, seating: Seating, seed: int) -> None:
        self.wanted = path
        bots = [asdict(bot) for bot in seating.bots]
        self._extra = {"play": {"seed": seed, "seats": seating.sitters, "bots": bots}}
        self._autosave: Path | None = None
        self._content = b""

    def autosave(self, replay: Replay) -> Path:
        """Where the wanted path cannot be written, the game goes to the user's own folder."""
        replay = evolve(replay, extra=self._extra)
        if self._autosave and holds(self._autosave, self._content):
            content = replay_text(replay, self._autosave.parent).encode()
            with suppress(OSError):
                if content != self._content:
                    write_over(self._autosave, content)
                self._content = content
                return self._autosave
        try:
            return self._begin_file(replay, self.wanted)
        except InputError:
            return self._begin_file(replay, user_data_path("rulekit") / f"game{SUFFIX}")

    def save(self, replay: Replay) -> Path:
        """The file is the user's from now on."""
        path = self.autosave(replay)
        self._autosave = None
        return path

    def discard_autosave(self) -> None:
        if self._autosave and holds(self._autosave, self._content):
            remove(self._autosave)
        self._autosave = None

    def _begin_file(self, replay: Replay, wanted: Path) -> Path:
        text = replay_text(replay, wanted.parent)
        content = text.encode()
        for path in numbered(wanted):
            if path != self._autosave and holds(path, content):
                self.discard_autosave()
                break
            if not lexists(path):
                write_new(path, text)
                if path != self._autosave:
                    self.discard_autosave()
                self._autosave, self._content = path, content
                break
        return path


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
