"""How a game plays, as plain data that is measured elsewhere and handed in."""

from attrs import frozen


@frozen
class Measured:
    """`turns` is the mean and `usual` holds 8 games in 10. All but `unfinished` are about finished games.

    `wins` has each seat's share. `uneven` has the best and the worst seat, if chance cannot explain the gap.
    """

    players: int
    games: int
    unfinished: int
    turns: float | None
    usual: tuple[int, int] | None
    wins: tuple[float, ...]
    uneven: tuple[int, int] | None
    nobody_wins: float
    change: str = ""


@frozen
class HowItPlays:
    """`problem` says why there are no rows. `broken` has the laws that were seen to fail."""

    bot: str
    seed: int
    rows: tuple[Measured, ...]
    broken: frozenset[str] = frozenset()
    problem: str = ""
