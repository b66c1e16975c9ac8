"""The file of a game in progress."""

from contextlib import suppress
from os.path import lexists
from pathlib import Path

from platformdirs import user_data_path

from rulekit.base.errors import InputError
from rulekit.base.files import holds, numbered, remove, write_new, write_over
from rulekit.engine.replay.format import SUFFIX, Replay, replay_text


class SaveFile:
    """Holds a game as it goes, since Windows ends a process at once when its window is closed.

    Only the autosave is ever replaced or removed: a file that this object made, and nobody has changed.
    """

    def __init__(self, path: Path) -> None:
        self.wanted = path
        self._autosave: Path | None = None
        self._content = b""

    def autosave(self, replay: Replay) -> Path:
        """Where the wanted path cannot be written, the game goes to the user's own folder."""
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
