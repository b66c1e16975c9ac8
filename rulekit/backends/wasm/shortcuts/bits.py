"""Sets of cards, spaces and other small numbers as bits, and arrays that are also kept as such sets."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce

from attrs import evolve, frozen

from rulekit.backends.wasm.shortcuts.domains import Domain
from rulekit.core import nodes as core
from rulekit.core.lowering.unit import Writer
from rulekit.core.nodes import ONE, ZERO, Binary, Body, Const, Load, Local, Select, Term, Unary, Value

WORD = 64
MOST_MEMBERS = 8 * WORD
_BYTE = 8
# For each byte, the place of its first bit, its second, and so on.
_PLACES = [
    place
    for byte in range(2**_BYTE)
    for place in ([at for at in range(_BYTE) if byte >> at & 1] + [0] * _BYTE)[:_BYTE]
]

Words = Sequence[Term]
# Gives the term for one of some constants.
CellOf = Callable[[Sequence[Value], Term], Term]


@frozen
class BitSet:
    """A list with no item twice. Each number of the `span` has a bit.

    It has at most `count` members. They come as in the list `order`, which may have more, or else lowest
    first. If they are cards, they may be known to lie in a `pile`.
    """

    span: range
    words: Words
    count: Term
    order: Term | None = None
    pile: Term | None = None

    @property
    def size(self) -> Term:
        counts: list[Term] = [Unary("ones", word) for word in self.words if word != ZERO]
        return reduce(lambda a, b: Binary("+", a, b), counts[1:], counts[0]) if counts else ZERO

    @property
    def is_inhabited(self) -> Term:
        return Binary("!=", reduce(either, self.words), ZERO)

    def word(self, number: Term) -> Term:
        found = self.words[-1]
        for at in reversed(range(len(self.words) - 1)):
            found = Select(Binary("==", number, Const(at)), self.words[at], found)
        return found

    def has(self, item: Term) -> Term:
        """The item must be within the span. A shift goes by the lowest 6 bits of its count."""
        place = Binary("-", item, Const(self.span.start))
        return Binary("&", Binary("shifted", self.word(Binary(">>", place, Const(6))), place), ONE)

    def cut_to(self, words: Iterable[Term]) -> "BitSet":
        return evolve(self, words=[*map(both, self.words, words)])


def both(left: Term, right: Term) -> Term:
    return ZERO if ZERO in (left, right) else Binary("&", left, right)


def either(left: Term, right: Term) -> Term:
    return left if right == ZERO else right if left == ZERO else Binary("|", left, right)


def without(left: Term, right: Term) -> Term:
    return left if right == ZERO else both(left, Binary("^", right, Const(-1)))


def word_count(span: range) -> int:
    return -(-len(span) // WORD)


def words_of(items: Iterable[Value], span: range) -> list[int]:
    """With a sign, as cells have."""
    bits = sum({1 << item - span.start for item in items if isinstance(item, int)})
    return [((bits >> WORD * at) + 2**63) % 2**WORD - 2**63 for at in range(word_count(span))]


def with_member(words: Sequence[Local], span: range, item: Term, is_wanted: Term = ONE) -> Body:
    place = Binary("-", item, Const(span.start))
    bit = Binary("<<", is_wanted, place)
    return tuple(
        core.Assign(
            word.name,
            Binary("|", word, Select(Binary("==", Binary(">>", place, Const(6)), Const(at)), bit, ZERO))
            if words[1:]
            else Binary("|", word, bit),
        )
        for at, word in enumerate(words)
    )


def moved(words: Words, distance: int, count: int) -> Words:
    """That many words, each of whose bits is the one that lay `distance` higher."""
    whole, rest = divmod(distance, WORD)

    def part(at: int, sign: str, shift: int) -> Term:
        if not (0 <= at < len(words) and shift < WORD):
            return ZERO
        return Binary(sign, words[at], Const(shift)) if shift else words[at]

    return [
        either(part(at + whole, "shifted", rest), part(at + whole + 1, "<<", WORD - rest))
        for at in range(count)
    ]


def member_at(out: Writer, cell_of: CellOf, members: BitSet, index: Term) -> Term:
    """Counting from the lowest, with no branch: it halves the bits until a table can tell."""
    left, bits = out.variable(index), out.variable(members.words[0])
    first = out.variable(Const(members.span.start))

    def pass_over(lower: Term, width: int, upper: Term) -> None:
        count = out.variable(Unary("ones", lower))
        is_beyond = out.variable(Binary(">=", left, count))
        for name, value in (
            (left, Binary("-", left, count)),
            (first, Binary("+", first, Const(width))),
            (bits, upper),
        ):
            out.add(core.Assign(name.name, Select(is_beyond, value, name)))

    for word in members.words[1:]:
        pass_over(bits, WORD, word)
    for half in (32, 16, _BYTE):
        if half < len(members.span):
            pass_over(Binary("&", bits, Const(2**half - 1)), half, Binary("shifted", bits, Const(half)))
    byte = Binary("&", bits, Const(2**_BYTE - 1))
    return Binary("+", first, cell_of(_PLACES, Binary("+", Binary("*", byte, Const(_BYTE)), left)))


@frozen
class Inverse:
    """For each value of an array, the set of those whose cell has it.

    The cells come in runs, with one for each of the `keys`. Each run has sets of its own.
    """

    array: str
    initial: Sequence[Value]
    keys: Sequence[int]
    span: range
    values: Domain

    @property
    def name(self) -> str:
        return f"{self.array} inverted"

    def words(self, run: Term, value: Term) -> Words:
        count = word_count(self.span)
        place = Binary("+", Binary("*", run, Const(self.values.size)), self.values.index(value))
        return [
            Load(self.name, Binary("+", Binary("*", place, Const(count)), Const(at))) for at in range(count)
        ]

    @property
    def size(self) -> int:
        return len(self.initial) // len(self.keys) * self.values.size * word_count(self.span)

    def first_cells(self) -> list[int]:
        cells = [0] * self.size
        for (start, bit), value in zip(self._places, self.initial, strict=True):
            cells[start + self.values.place(value) * word_count(self.span)] |= bit
        return cells

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """For each cell, its word in the set of the first value, and its bit there."""
        places, count = [], word_count(self.span)
        for cell in range(len(self.initial)):
            run, key = cell // len(self.keys), self.keys[cell % len(self.keys)]
            word = (key - self.span.start) // WORD if key in self.span else 0
            bit = words_of([key], self.span)[word] if key in self.span else 0
            places.append((run * self.values.size * count + word, bit))
        return places

    def made_anew(self, cell_of: CellOf) -> Body:
        at, place = Local("at"), Local("place")
        start, bit = (cell_of(column, at) for column in zip(*self._places, strict=True))
        offset = Binary("*", self.values.index(Load(self.array, at)), Const(word_count(self.span)))
        adding = (
            core.Assign(place.name, Binary("+", start, offset)),
            core.Store(self.name, place, Binary("|", Load(self.name, place), bit)),
        )
        return tuple(
            core.For(at.name, core.OnList(core.ListOp.RANGE, (ZERO, Const(count))), body)
            for count, body in ((self.size, (core.Store(self.name, at, ZERO),)), (len(self.initial), adding))
        )

    def before(self, store: core.Store, cell_of: CellOf) -> Body:
        """What keeps it up to date. It goes before the Store."""
        start, bit = (cell_of(column, store.index) for column in zip(*self._places, strict=True))
        commands = []
        for value in (Load(self.array, store.index), store.value):
            at = Binary("+", start, Binary("*", self.values.index(value), Const(word_count(self.span))))
            commands.append(core.Store(self.name, at, Binary("^", Load(self.name, at), bit)))
        return tuple(commands)
