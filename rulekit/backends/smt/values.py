"""The core's values where they are not known: numbers, `none`, lists and arrays.

Python's None stands for what no real game reads, such as an item of an empty list.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, zip_longest

from attrs import frozen

from rulekit.backends.smt.formulas import HUGE, Formula, Formulas, GaveUp, Num, high, low
from rulekit.core.nodes import Value

# The longest list of unknown length that is gone through item by item.
MOST_ITEMS = 128
_NEAR_AN_END = 16


@frozen(eq=False)
class Maybe:
    is_none: Num
    value: Symbolic


class Items:
    """A list. A short one has `entries`: each item, with the test of whether it is in the list at all.

    A long one, such as a pile, is only ever asked what is `at` an index and whether it `has` a number.
    """

    def __init__(
        self,
        length: Num,
        at: Callable[[Num], Symbolic],
        has: Callable[[Num], Num],
        entries: Sequence[Entry] | None = None,
        is_distinct: bool = False,
    ) -> None:
        self.is_distinct = is_distinct
        self.length, self.at, self.has, self.entries = length, cache(at), cache(has), entries


@frozen(eq=False)
class Cells:
    """An array: `writes` at indexes that are not known, the latest last, on top of its `base`."""

    size: int
    base: tuple[Symbolic, ...] | Callable[[Num], Symbolic]
    writes: tuple[tuple[Num, Symbolic], ...] = ()


class Anything:
    """A number or a list, whichever it is read as."""

    def __init__(self, values: Algebra) -> None:
        self._values = values

    @cached_property
    def number(self) -> Num:
        return self._values.f.unknown()

    @cached_property
    def items(self) -> Items:
        return self._values.any_list(HUGE)


Symbolic = int | Formula | Maybe | Items | Anything | None
Entry = tuple[Num, Symbolic]
NOTHING = Maybe(1, None)


def is_none(value: Symbolic) -> Num:
    return value.is_none if isinstance(value, Maybe) else 0


def present(value: Symbolic) -> Symbolic:
    return value.value if isinstance(value, Maybe) else value


def maybe(missing: Num, value: Symbolic) -> Symbolic:
    return value if missing == 0 else NOTHING if missing == 1 else Maybe(missing, value)


def number(value: Symbolic) -> Num:
    if isinstance(value, int | Formula):
        return value
    if isinstance(value, Items):
        raise GaveUp("a list is used as a number")
    return 0 if value is None else value.number if isinstance(value, Anything) else number(value.value)


class Algebra:
    """Where a method takes `reached`, the test of the path at hand, its facts hold on that path alone."""

    def __init__(self, formulas: Formulas) -> None:
        self.f = formulas
        # For an index into a short list, and the tests of that list's entries: whether it points to each.
        self._pointers: dict[tuple[Num, tuple[Num, ...]], Sequence[Num]] = {}
        self._pointers_made: dict[tuple[Num, ...], Num] = {}
        self.empty = self.listed([])

    def known(self, value: Value) -> Symbolic:
        if isinstance(value, tuple):
            return self.listed([(1, self.known(item)) for item in value])
        return NOTHING if value is None else int(value)

    def anything(self) -> Symbolic:
        return Maybe(self.f.flag(), Anything(self))

    def any_list(self, longest: int, item: Callable[[], Symbolic] | None = None) -> Items:
        make = item or self.anything
        return Items(self.f.unknown(0, longest), lambda _: make(), lambda _: self.f.flag())

    def items(self, value: Symbolic) -> Items:
        value = present(value)
        if isinstance(value, int | Formula):
            raise GaveUp("a number is used as a list")
        return (
            value if isinstance(value, Items) else value.items if isinstance(value, Anything) else self.empty
        )

    def truth(self, value: Symbolic) -> Num:
        return self.f.both(self.f.no(is_none(value)), self.f.truth(number(value)))

    def amount(self, value: Symbolic) -> Num:
        """The number, or 0 for `none`."""
        return self.f.ite(is_none(value), 0, number(value))

    def same(self, a: Symbolic, b: Symbolic, depth: int = 0) -> Num:
        """Of two values that are lists to that depth."""
        f = self.f
        if a is NOTHING or b is NOTHING:
            return f.both(is_none(a), is_none(b))
        if depth:
            one, other = self.items(a), self.items(b)
            shorter = min(high(one.length), high(other.length))
            pairs = (
                f.implies(f.less(at, one.length), self.same(one.at(at), other.at(at), depth - 1))
                for at in range(min(shorter, MOST_ITEMS))
            )
            rest = f.either(f.at_most(one.length, MOST_ITEMS), f.flag()) if shorter > MOST_ITEMS else 1
            equal = f.both(f.equal(one.length, other.length), *pairs, rest)
        else:
            equal = f.equal(number(a), number(b))
        return f.ite(is_none(a), is_none(b), f.both(f.no(is_none(b)), equal))

    def merged(self, test: Num, a: Symbolic, b: Symbolic) -> Symbolic:
        """`a` if the test holds, and otherwise `b`."""
        f = self.f
        if a is b or b is None or (test == 1 and a is not None):
            return a
        if a is None or test == 0:
            return b
        if isinstance(a, Maybe) or isinstance(b, Maybe):
            return maybe(f.ite(test, is_none(a), is_none(b)), self.merged(test, present(a), present(b)))
        if isinstance(a, Anything) and isinstance(b, Anything):
            return Anything(self)
        if not (isinstance(a, Items) or isinstance(b, Items)):
            return f.ite(test, number(a), number(b))
        one, other = self.items(a), self.items(b)
        length = f.ite(test, one.length, other.length)
        if one.entries is not None and other.entries is not None:
            pairs = zip_longest(one.entries, other.entries, fillvalue=(0, None))
            return self.listed(
                [(f.ite(test, g, h), self.merged(test, x, y)) for (g, x), (h, y) in pairs], length
            )

        def at(index: Num) -> Symbolic:
            # The top of both is the top of each. Else each merge would double the indexes to ask for.
            if isinstance(back := f.sub(length, index), int) and not isinstance(index, int):
                return self.merged(test, one.at(f.sub(one.length, back)), other.at(f.sub(other.length, back)))
            return self.merged(test, one.at(index), other.at(index))

        return Items(length, at, lambda x: f.ite(test, one.has(x), other.has(x)))

    def pick(self, index: Num, options: Sequence[Symbolic]) -> Symbolic:
        f = self.f
        first, last = max(0, low(index)), min(len(options) - 1, high(index))
        if first >= last:
            return options[first] if first == last else None
        if any(isinstance(option, Maybe) for option in options):
            missing = f.truth(f.pick(index, [is_none(option) for option in options]))
            return maybe(missing, self.pick(index, [present(option) for option in options]))
        lists = [self.items(o) for o in options] if any(isinstance(o, Items) for o in options) else []
        if not lists and not any(isinstance(option, Anything) for option in options):
            return f.pick(index, _filled(options)) if any(o is not None for o in options) else None
        if lists and all(found.entries is not None for found in lists):
            columns = zip_longest(*(found.entries or () for found in lists), fillvalue=(0, None))
            return self.listed(
                [
                    (f.truth(f.pick(index, [g for g, _ in c])), self.pick(index, [x for _, x in c]))
                    for c in columns
                ]
            )
        result = options[last]
        for at in reversed(range(first, last)):
            result = self.merged(f.equal(index, at), options[at], result)
        return result

    # Lists

    def listed(self, entries: Iterable[Entry], length: Num | None = None) -> Items:
        f, kept = self.f, [entry for entry in entries if entry[0] != 0]

        def at(index: Num) -> Symbolic:
            if all(test == 1 for test, _ in kept):
                return self.pick(index, [item for _, item in kept])
            tests = tuple(test for test, _ in kept)
            hits = tests if index == 0 else self._pointers.get((index, tests))
            if hits is None:
                befores = accumulate((0, *tests), f.add)
                hits = [
                    f.both(test, f.equal(before, index)) for test, before in zip(tests, befores, strict=False)
                ]
            result = None
            for hit, (_, item) in zip(hits[::-1], kept[::-1], strict=True):
                result = result if hit == 0 else self.merged(hit, item, result)
            return result

        def has(x: Num) -> Num:
            sure = [item for test, item in kept if test == 1 and isinstance(item, int)]
            rest = (f.both(t, self.same(item, x)) for t, item in kept if t != 1 or not isinstance(item, int))
            return f.either(f.among(x, sure), *rest)

        return Items(f.total(test for test, _ in kept) if length is None else length, at, has, kept)

    def entries(self, items: Items, longest: int = HUGE) -> Sequence[Entry] | None:
        """None if there may be too many."""
        if items.entries is not None:
            return items.entries
        most = min(longest, high(items.length))
        return (
            None
            if most > MOST_ITEMS
            else [(self.f.less(at, items.length), items.at(at)) for at in range(most)]
        )

    def numbers(self, start: Num, stop: Num) -> Items:
        f = self.f
        if isinstance(start, int) and isinstance(stop, int) and stop - start <= 100 * MOST_ITEMS:
            return self.listed((1, n) for n in range(start, stop))
        length = f.larger(f.sub(stop, start), 0)
        return Items(length, lambda at: f.add(start, at), lambda x: f.between(start, x, f.sub(stop, 1)))

    def joined(self, a: Items, b: Items) -> Items:
        f = self.f
        if a.length == 0 or b.length == 0:
            return b if a.length == 0 else a
        if a.entries is not None and b.entries is not None:
            if len(a.entries) + len(b.entries) > 200 * MOST_ITEMS:
                raise GaveUp("a list is too long")
            return self.listed([*a.entries, *b.entries], f.add(a.length, b.length))

        def at(index: Num) -> Symbolic:
            if isinstance(in_first := f.less(index, a.length), int):
                return a.at(index) if in_first else b.at(f.sub(index, a.length))
            return self.merged(in_first, a.at(index), b.at(f.sub(index, a.length)))

        return Items(f.add(a.length, b.length), at, lambda x: f.either(a.has(x), b.has(x)))

    def reversed(self, items: Items) -> Items:
        if items.entries is not None:
            turned = self.listed(items.entries[::-1], items.length)
            turned.is_distinct = items.is_distinct
            return turned
        last = self.f.sub(items.length, 1)
        return Items(
            items.length, lambda at: items.at(self.f.sub(last, at)), items.has, None, items.is_distinct
        )

    def sorted(self, items: Items, reached: Num) -> Items:
        f, entries = self.f, items.entries
        if entries is not None and all(isinstance(item, int) for _, item in entries):
            return self.listed(sorted(entries, key=lambda entry: low(number(entry[1]))), items.length)
        if entries is None or len(entries) > 8:
            return self._some_of(items, items.length, reached)
        pairs = [(test, number(item)) for test, item in entries]

        def at(index: Num) -> Symbolic:
            result = None
            for own, (test, x) in enumerate(pairs):
                earlier = (
                    f.both(t, (f.at_most if n < own else f.less)(y, x)) for n, (t, y) in enumerate(pairs)
                )
                result = self.merged(f.both(test, f.equal(f.total(earlier), index)), x, result)
            return result

        return Items(items.length, at, items.has)

    def _some_of(self, items: Items, length: Num, reached: Num) -> Items:
        """A list that has just the same items, in any order."""

        def at(index: Num) -> Symbolic:
            place = self.f.unknown(0, high(items.length) - 1)
            is_read = self.f.both(reached, self.f.between(0, index, self.f.sub(length, 1)))
            self.f.note(place, self.f.implies(is_read, self.f.less(place, items.length)))
            return items.at(place)

        return Items(length, at, items.has)

    def shuffled(self, cards: Items, count: int, reached: Num) -> Items:
        """Of different numbers below `count`."""
        f, card_at, place_of = self.f, self.f.name(), self.f.name()

        def at(index: Num) -> Symbolic:
            card = f.apply(card_at, (index,), 0, count - 1)
            fits = f.both(cards.has(card), f.equal(f.apply(place_of, (card,), 0, count - 1), index))
            f.note(card, f.implies(f.both(reached, f.at_most(0, index), f.less(index, cards.length)), fits))
            return card

        return cards if high(cards.length) < 2 else Items(cards.length, at, cards.has)

    def distinct(self, items: Items, depth: int, reached: Num) -> Items:
        f, entries = self.f, items.entries
        if items.is_distinct:
            return items
        if entries is not None and all(test == 1 and isinstance(item, int) for test, item in entries):
            return self.listed(dict.fromkeys(entries))
        entries = self.entries(items) if entries is not None or high(items.length) <= 16 else None
        if entries is None or len(entries) > MOST_ITEMS:
            length = f.unknown(0, high(items.length))
            fits = f.both(f.at_most(length, items.length), f.equal(f.truth(length), f.truth(items.length)))
            f.note(length, f.implies(reached, fits))
            return self._some_of(items, length, reached)
        return self.listed(
            (f.both(test, *(f.no(f.both(t, self.same(x, item, depth))) for t, x in entries[:at])), item)
            for at, (test, item) in enumerate(entries)
        )

    def contains(self, items: Items, item: Symbolic, depth: int) -> Num:
        if not depth and is_none(item) == 0:
            return items.has(number(item))
        entries = self.entries(items)
        if entries is None:
            return self.f.flag()
        return self.f.either(*(self.f.both(test, self.same(x, item, depth)) for test, x in entries))

    def index(self, items: Items, item: Symbolic, depth: int, reached: Num) -> Num:
        """Of a long list, any place that has the item."""
        f = self.f
        if items.entries is None:
            place = f.unknown(0, high(items.length) - 1)
            fits = f.both(f.less(place, items.length), self.same(items.at(place), item, depth))
            f.note(place, f.implies(reached, fits))
            return place
        found = self.listed(self._until(items.entries, item, depth)).length
        hits = [f.both(test, self.same(x, item, depth)) for test, x in items.entries]
        return self._pointer(items.entries, hits, found)

    def _pointer(self, entries: Sequence[Entry], hits: Sequence[Num], index: Num) -> Num:
        """The index of the first entry that is hit. Reading there then takes no arithmetic."""
        f = self.f
        key = index, *hits
        if key in self._pointers_made:
            return self._pointers_made[key]
        pointer = self._pointers_made[key] = f.unknown(low(index), high(index))
        if isinstance(pointer, Formula):
            f.note(pointer, f.equal(pointer, index))
            self._pointers[pointer, tuple(test for test, _ in entries)] = hits
        return pointer

    def any_index(self, items: Items, reached: Num) -> Num:
        f, entries = self.f, items.entries
        has_any = f.both(reached, f.less(0, items.length))
        if entries is None or all(test == 1 for test, _ in entries):
            f.note(
                index := f.unknown(0, high(items.length) - 1), f.implies(has_any, f.less(index, items.length))
            )
            return index
        entry = f.unknown(0, len(entries) - 1)
        hits = [f.equal(entry, at) for at in range(len(entries))]
        is_there = f.either(*(f.both(hit, test) for hit, (test, _) in zip(hits, entries, strict=True)))
        f.note(entry, f.implies(has_any, is_there))
        before = f.total(f.both(test, f.less(at, entry)) for at, (test, _) in enumerate(entries))
        return self._pointer(entries, hits, before)

    def _until(self, entries: Sequence[Entry], item: Symbolic, depth: int) -> Iterable[Entry]:
        missed: Num = 1
        for test, x in entries:
            missed = self.f.both(missed, self.f.no(self.f.both(test, self.same(x, item, depth))))
            yield self.f.both(test, missed), x

    def popped(self, items: Items, *, unique: bool) -> Items:
        f, length = self.f, self.f.sub(items.length, 1)
        if items.entries is not None:
            later: Num = 0
            kept = []
            for test, item in reversed(items.entries):
                kept.append((f.both(test, later), item))
                later = f.either(test, later)
            return self.listed(kept[::-1], length)
        return Items(length, items.at, lambda x: self._still_has(items, items.at(length), x, unique))

    def removed(self, items: Items, item: Symbolic, reached: Num, *, unique: bool) -> Items:
        f, length = self.f, self.f.sub(items.length, 1)
        if items.entries is not None:
            found: Num = 0
            kept = []
            for test, x in items.entries:
                is_it = self.same(x, item) if len(items.entries) > 1 else 1
                kept.append((f.both(test, f.either(found, f.no(is_it))), x))
                found = 0 if unique else f.either(found, f.both(test, is_it))
            return self.listed(kept, length)
        place = cache(lambda: self.index(items, item, 0, reached))

        def at(index: Num) -> Symbolic:
            back = f.sub(length, index)
            if isinstance(index, int) and 0 <= index < _NEAR_AN_END:
                moved_up = f.either(*(self.same(items.at(n), item) for n in range(index + 1)))
            elif unique and isinstance(back, int) and 0 < back <= _NEAR_AN_END:
                moved_up = f.no(f.either(*(self.same(items.at(f.sub(length, n)), item) for n in range(back))))
            else:
                return items.at(f.add(index, f.at_most(place(), index)))
            return self.merged(moved_up, items.at(f.add(index, 1)), items.at(index))

        return Items(length, at, lambda x: self._still_has(items, item, x, unique))

    def _still_has(self, items: Items, gone: Symbolic, x: Num, unique: bool) -> Num:
        f = self.f
        return f.both(items.has(x), f.either(f.no(self.same(gone, x)), 0 if unique else f.flag()))

    def replaced(self, items: Items, index: Num, item: Symbolic) -> Items:
        f = self.f
        if items.entries is not None and all(test == 1 for test, _ in items.entries):
            return self.listed(
                (1, self.merged(f.equal(index, n), item, x)) for n, (_, x) in enumerate(items.entries)
            )
        return Items(
            items.length,
            lambda at: self.merged(f.equal(at, index), item, items.at(at)),
            lambda x: f.either(self.same(item, x), self._still_has(items, items.at(index), x, False)),
        )

    # Arrays

    def load(self, cells: Cells, index: Num) -> Symbolic:
        cases = []
        for written, value in reversed(cells.writes):
            if (hit := self.f.equal(written, index)) == 1:
                break
            cases.append((hit, value))
        else:
            value = self.pick(index, cells.base) if isinstance(cells.base, tuple) else cells.base(index)
        for hit, later in reversed(cases):
            value = value if hit == 0 else self.merged(hit, later, value)
        return value

    def stored(self, cells: Cells, index: Num, value: Symbolic) -> Cells:
        writes = tuple(write for write in cells.writes if write[0] != index)
        if isinstance(index, int) and isinstance(base := cells.base, tuple):
            if not 0 <= index < cells.size:
                return cells
            if all(self.f.equal(written, index) == 0 for written, _ in writes):
                return Cells(cells.size, (*base[:index], value, *base[index + 1 :]), writes)
        return Cells(cells.size, cells.base, (*writes, (index, value)))

    def stored_at_all(self, cells: Cells, indexes: Items, value: Symbolic) -> Cells:
        return Cells(cells.size, cache(lambda at: self.merged(indexes.has(at), value, self.load(cells, at))))

    def merged_cells(self, test: Num, a: Cells, b: Cells) -> Cells:
        if not (isinstance(a.base, tuple) and isinstance(b.base, tuple)) or len(a.writes) + len(b.writes) > 4:
            return Cells(a.size, cache(lambda at: self.merged(test, self.load(a, at), self.load(b, at))))
        base = a.base
        if base is not b.base:
            base = tuple(self.merged(test, x, y) for x, y in zip(a.base, b.base, strict=True))
        # Each index gets the value that it ends up with, so their order does not matter.
        indexes = dict.fromkeys(index for index, _ in (*a.writes, *b.writes))
        writes = tuple((at, self.merged(test, self.load(a, at), self.load(b, at))) for at in indexes)
        return Cells(a.size, base, writes)

    def as_list(self, cells: Cells) -> Items:
        return Items(cells.size, lambda at: self.load(cells, at), lambda _: self.f.flag())


def _filled(options: Sequence[Symbolic]) -> list[Num]:
    """What is never read takes its neighbour's value, which keeps a table in few pieces."""
    last = next(number(option) for option in options if option is not None)
    return [last := last if option is None else number(option) for option in options]
