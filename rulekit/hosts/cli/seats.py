"""The arguments that say how the bots play."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from rulekit.base.errors import InputError
from rulekit.engine.bots.seeded import Seat

_FLAGS = ("bot", "speed", "errors")


def add_bots(parser: ArgumentParser, built_in: str = "`random`, `clever`,") -> None:
    group = parser.add_argument_group("bots", "Give one value for all, or one for each, as in --speed 1,2.")
    for flag, read, metavar, described in (
        ("--bot", _names, "NAME", f"{built_in} or a bot of the game (default: its first)"),
        ("--speed", _numbers, "X", "how quick a bot is in a race (default: 1)"),
        ("--errors", _numbers, "RATE", "how often a bot misjudges an option, as 0.1 or 10%% (default: 0)"),
    ):
        group.add_argument(flag, type=read, action="extend", default=[], metavar=metavar, help=described)


def seats_given(args: Namespace) -> list[Seat]:
    """One Seat for all, or as many as the longest list of values."""
    given = {flag: values for flag in _FLAGS if (values := getattr(args, flag))}
    count = max(map(len, given.values()), default=1)
    for flag, values in given.items():
        if len(values) not in (1, count):
            raise InputError(
                f"--{flag} has {len(values)} values for {count} bots. Give one for all, or one for each."
            )
    return [Seat(**{flag: values[n % len(values)] for flag, values in given.items()}) for n in range(count)]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _numbers(text: str) -> list[float]:
    try:
        return [float(word[:-1]) / 100 if word.endswith("%") else float(word) for word in _names(text)]
    except ValueError:
        raise ArgumentTypeError(f"`{text}` is not a number, or numbers with commas between") from None
