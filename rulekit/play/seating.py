"""Who sits where: people by their names, and bots."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from attrs import asdict, frozen

from rulekit.base.errors import InputError
from rulekit.engine.bots.seeded import Seat
from rulekit.engine.machine import Outcome
from rulekit.engine.replay.format import Replay
from rulekit.view.wording import counted, listed, seat_name

BOT, PERSON = "bot", "person"
LONGEST_NAME = 20
# Control codes, line breaks, marks that turn text round, and halves of a character.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@frozen
class Seating:
    """`sitters` has for each seat a name, PERSON or BOT. `bots` has a Seat for each BOT among them."""

    sitters: tuple[str, ...]
    bots: tuple[Seat, ...]

    @property
    def people(self) -> tuple[int, ...]:
        return tuple(seat for seat, sitter in enumerate(self.sitters) if sitter != BOT)

    @property
    def audience(self) -> tuple[int, ...]:
        """The screen shows what all of these may see."""
        return self.people or tuple(range(len(self.sitters)))

    @property
    def seats(self) -> list[Seat]:
        """As the engine takes them. A person counts as fast as an ordinary bot."""
        bots = iter(self.bots)
        return [next(bots) if sitter == BOT else Seat() for sitter in self.sitters]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.name, range(len(self.sitters))))

    def name(self, seat: int) -> str:
        sitter = self.sitters[seat]
        return {BOT: f"Bot {seat + 1}", PERSON: seat_name(seat)}.get(sitter, sitter)

    def badge(self, seat: int) -> str:
        """One letter that stands for the seat on the track."""
        initials = [name[0].upper() for name in self.names]
        named = {initials[each] for each in self.people if self.sitters[each] != PERSON}
        spare = (letter for letter in ascii_uppercase if letter not in named)
        badges: list[str] = []
        for sitter, initial in zip(self.sitters[: seat + 1], initials, strict=False):
            own = sitter not in (BOT, PERSON) and initial.isalpha() and initial not in badges
            badges.append(initial if own else next(spare))
        return badges[seat]

    def verdict(self, outcome: Outcome) -> str:
        turns = counted(outcome.turns, "turn")
        if not outcome.finished:
            return f"The game has not ended after {turns}, which is its limit."
        names = listed([self.name(seat) for seat in outcome.winners]) or "Nobody"
        return f"{names} {'win' if len(outcome.winners) > 1 else 'wins'}, after {turns}."


def sitters_from(names: Sequence[str], players: int) -> tuple[str, ...]:
    """Bots take the seats that are left."""
    if len(names) > players:
        raise InputError(f"--seats fills {len(names)} seats, but there are only {players}.")
    sitters = [name.lower() if name.lower() in (BOT, PERSON) else name for name in map(str.strip, names)]
    seated = (*sitters, *[BOT] * (players - len(sitters)))
    called = Seating(seated, ()).names
    for seat, name in enumerate(called):
        if not 1 <= len(name) <= LONGEST_NAME or _UNPRINTABLE.search(name):
            raise InputError(f"Seat {seat + 1} needs a name of 1 to {LONGEST_NAME} letters, on one line.")
        if name in called[:seat]:
            raise InputError(f"Two players are called {name}. Give one of them another name.")
    return seated


def setting_to_save(seating: Seating, seed: int) -> dict[str, Any]:
    """For `play` in a replay's `extra`."""
    return {"seed": seed, "seats": seating.sitters, "bots": [asdict(bot) for bot in seating.bots]}


def saved_setting(replay: Replay, path: Path) -> tuple[Seating, int] | None:
    """The seating and the seed. A replay from another command has none."""
    if "play" not in replay.extra:
        return None
    try:
        found = replay.extra["play"]
        bots = tuple(Seat(**bot) for bot in found["bots"])
        seating = Seating(sitters_from(found["seats"], replay.players), bots)
        is_whole = len(bots) + len(seating.people) == replay.players
        has_lists = all(isinstance(found.get(key, []), list) for key in ("tried", "unseen"))
        if is_whole and has_lists and all(isinstance(bot.bot or "", str) for bot in bots):
            return seating, int(found["seed"])
    except (KeyError, TypeError, ValueError, OverflowError, InputError):
        pass
    raise InputError(f"{path} is a damaged saved game: its seats are not as they were saved.")
