"""What may hold between steps, as plain data. Each is about the positions before a step of its `phase`."""

from enum import Enum, auto

from attrs import frozen

CURRENT, OTHERS = "<current>", "<others>"


class Aspect(Enum):
    """A list is read as its length."""

    EACH = auto()  # each cell that is not `none`
    NONES = auto()  # whether each cell is `none`
    GAP = auto()  # each cell, which is to be outside the interval
    MULTIPLE = auto()  # each cell, which is to be a multiple of `low`
    SUM = auto()
    COUNT = auto()  # of the cells that are not 0
    PRESENT = auto()  # the count of the cells that are not `none`


@frozen(cache_hash=True)
class Claim:
    """Some cells of an array are in an interval.

    With `only_if`, the cells are one for each seat, and the claim is about the CURRENT seat, the OTHERS,
    or those for which that array is not 0. A sum takes in all cells of the arrays in `plus`.
    """

    phase: int
    array: str
    cells: tuple[int, ...]
    aspect: Aspect
    low: int
    high: int
    only_if: str = ""
    plus: tuple[str, ...] = ()


@frozen
class Feature:
    """The sum of some cells, or else how many of them are `unlike` a value."""

    array: str
    cells: tuple[int, ...]
    is_sum: bool = True
    unlike: int | None = 0


@frozen(cache_hash=True)
class Linear:
    """The features, each so many times, add up to the `total`."""

    phase: int
    terms: tuple[tuple[Feature, int], ...]
    total: int


@frozen(cache_hash=True)
class OneOf:
    """Each row of features has one of the `allowed` rows of values. So many more may still be `added`."""

    phase: int
    rows: tuple[tuple[Feature, ...], ...]
    allowed: tuple[tuple[int, ...], ...]
    added: int


@frozen
class Holds:
    """That function of the solver's program gives yes. It was made from a condition of the `law`."""

    phase: int
    function: str
    law: str
    is_always: bool


Guess = Claim | Linear | OneOf | Holds
