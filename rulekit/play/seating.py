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
from rulekit.view.wording import counted, listed

BOT, PERSON = "bot", "person"
LONGEST_NAME = 20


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

    def name(self, seat: int) -> str:
        sitter = self.sitters[seat]
        return {BOT: f"Bot {seat + 1}", PERSON: f"Player {seat + 1}"}.get(sitter, sitter)

    def badge(self, seat: int) -> str:
        """One letter that stands for the seat on the track."""
        initials = [self.name(each)[0].upper() for each in range(len(self.sitters))]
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

    def named(self, text: str) -> str:
        """The engine calls everyone "Player N"."""
        names = {str(seat + 1): self.name(seat) for seat in range(len(self.sitters))}
        return re.sub(r"\bPlayer (\d+)\b", lambda found: names.get(found[1], found[0]), text)


def sitters_from(names: Sequence[str], players: int) -> tuple[str, ...]:
    """Bots take the seats that are left."""
    if len(names) > players:
        raise InputError(f"--seats fills {len(names)} seats, but there are only {players}.")
    sitters = [name.lower() if name.lower() in (BOT, PERSON) else name for name in map(str.strip, names)]
    for seat, name in enumerate(sitters):
        if not 1 <= len(name) <= LONGEST_NAME or not name.isprintable():
            raise InputError(
                f"Seat {seat + 1} needs `{BOT}`, `{PERSON}` or a name of at most {LONGEST_NAME} letters, "
                "as in --seats Anna,bot,Ben."
            )
        if (numbered := re.search(r"\b(?:Player|Bot) (\d+)\b", name)) and name != f"Player {seat + 1}":
            raise InputError(f"`{name}` would be taken for seat {numbered[1]}'s own name. Choose another.")
        if name not in (BOT, PERSON) and name in sitters[:seat]:
            raise InputError(f"Two people are called {name}. Give one of them another name.")
    return (*sitters, *[BOT] * (players - len(sitters)))


def setting_to_save(seating: Seating, seed: int) -> dict[str, Any]:
    """For a replay's `extra`."""
    return {"play": {"seed": seed, "seats": seating.sitters, "bots": [asdict(bot) for bot in seating.bots]}}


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
