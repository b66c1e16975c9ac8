"""How a game plays, as plain data that is measured elsewhere and handed in."""

from attrs import frozen


@frozen
class Share:
    """`text` has the margin too, if there is one."""

    value: float
    text: str


@frozen
class Measured:
    """`turns` is the mean and `usual` holds 8 games in 10. All but `unfinished` are about finished games.

    `wins` has each seat's share. `fairness` is a sentence on the seats, and `change` compares with the base.
    If it `is_exact`, `turns` and the shares are worked out from every position, and not from the games.
    """

    players: int
    games: int
    unfinished: int
    turns: float | None
    usual: tuple[int, int] | None
    wins: tuple[Share, ...]
    fairness: str
    nobody_wins: Share | None
    change: str
    is_exact: bool = False
    never_ends: Share | None = None


@frozen
class LawsTried:
    """The laws that `games` games broke, those with a `sometimes` never met, and those that never came up."""

    games: int
    broken: frozenset[str]
    unmet: frozenset[str]
    untried: frozenset[str]


@frozen
class HowItPlays:
    """`problem` says why there are no rows."""

    bot: str
    seed: int
    rows: tuple[Measured, ...]
    laws: LawsTried
    problem: str = ""
