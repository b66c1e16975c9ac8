"""Shows that a game stays within the limits of play, which no single step can show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import comb, prod
from typing import Protocol

from rulekit.backends.smt.branches import Branch
from rulekit.backends.smt.executor import Luck
from rulekit.backends.smt.formulas import Num
from rulekit.backends.smt.piles import PILES, WHERE, sizes_of
from rulekit.backends.smt.steps import SymbolicStep
from rulekit.backends.smt.values import Items, is_none, number
from rulekit.base import limits
from rulekit.core.program import Program
from rulekit.core.state import SETUP, TAKES, VARIABLES
from rulekit.model.types import NUMBER


class Query(Protocol):
    def __call__(self, step: SymbolicStep, test: Num, reading: Sequence[Num] = (), /) -> bool | None:
        """Whether the test can hold in that step, or None if that is not known."""


_MOST_WAYS_TRIED = 60
_LARGEST_HAND = 4
# A way out that comes once in N goes is missed in 30 N of them less than once in 10**13 times.
_GOES_FOR_EACH_CHANCE = 30
_RATES = (10, 10**3, 10**6, 10**9, 10**12)


def has_way_out(step: SymbolicStep, goes: int, ask: Query) -> bool:
    """Whether the same luck ends any turn within a go or two, and is all but sure to come in so many.

    A choice to stop is no way out, as a player need never make it.
    """
    again, rolls = step.comes_next(TAKES), [found for found in step.run.luck if not found.is_card]
    if (
        _ends_by(step, rolls, 1, again, goes, ask)
        or _comes_to_a_hand(step, goes, ask)
        or _comes_to_a_card(step, goes, ask)
    ):
        return True
    if not rolls:
        return False
    once_more, later = step.another_go()
    rolls += [found for found in later if not found.is_card]
    return _ends_by(step, rolls, again, once_more, goes // 2, ask)


def _ends_by(
    step: SymbolicStep, luck: Sequence[Luck], start: Num, again: Num, tries: int, ask: Query
) -> bool:
    """Takes the luck with which one turn ends, and sees if it ends them all."""
    f, value = step.f, step.solver.value
    untried = f.both(start, f.no(again), f.either(*(found.reached for found in luck)))
    for _ in range(_MOST_WAYS_TRIED):
        if not ask(step, untried):
            break
        met = [found for found in luck if value(found.reached)]
        way = f.both(*(f.implies(found.reached, f.equal(found.value, value(found.value))) for found in met))
        is_likely = prod(found.outcomes for found in met) * _GOES_FOR_EACH_CHANCE <= tries
        if is_likely and ask(step, f.both(again, way)) is False:
            return True
        untried = f.both(untried, f.no(way))
    return False


def _copies(step: SymbolicStep) -> list[list[int]]:
    """The cards that are alike. What one does is a good guess at what the others do."""
    alike = defaultdict[str, list[int]](list)
    for index, card in enumerate(step.run.program.game.parts.cards):
        alike[repr(card.cells)].append(index)
    return [*alike.values()]


def _comes_to_a_card(step: SymbolicStep, goes: int, ask: Query) -> bool:
    """Whether each go before another draws nearer to some card, which cannot go on for long.

    The go leaves fewer cards in a pile and does not take that card out, or else it brings the card back.
    """
    if not step.after:
        return True
    f, again = step.f, step.comes_next(TAKES)
    piles = [at for at, size in enumerate(sizes_of(step.v, step.before.arrays[PILES])) if size != 0]
    drawn = [found for found in step.run.luck if found.is_card]
    if not drawn or 2 * (drawn[0].outcomes + 1) > goes:
        return False
    if ask(step, f.both(again, *(f.no(found.reached) for found in drawn))) is not False:
        return False
    positions = step.before, step.after
    untried = f.both(f.no(again), f.either(*(found.reached for found in drawn)))
    for _ in range(_MOST_WAYS_TRIED):
        if not ask(step, untried):
            break
        cards = {step.solver.value(found.value) for found in drawn if step.solver.value(found.reached)}
        again_after = {
            card: f.both(again, *(f.equal(found.value, card) for found in drawn)) for card in sorted(cards)
        }
        for card, pile in product(
            [card for card, test in again_after.items() if ask(step, test) is False], piles
        ):
            was_in, is_in = (f.equal(number(step.cell(at, WHERE, card)), pile) for at in positions)
            shrinks = f.less(*(step.total(at, PILES, [pile]) for at in reversed(positions)))
            nearer = f.ite(was_in, f.both(shrinks, is_in), f.either(shrinks, is_in))
            if ask(step, f.both(again, f.no(nearer))) is False:
                return True
        tried = [card for copies in _copies(step) if cards.intersection(copies) for card in copies]
        is_new = (f.both(found.reached, f.no(f.among(found.value, tried))) for found in drawn)
        untried = f.both(untried, f.either(*is_new))
    return False


def _comes_to_a_hand(step: SymbolicStep, goes: int, ask: Query) -> bool:
    """Whether each go takes the next few cards of a shuffled pile, and is the last if all are of one set.

    The hands that one shuffle deals have no card in common. So the chance that none of them is of the set is
    no more than if each had a shuffle of its own.
    """
    f, v, again, cards = step.f, step.v, step.comes_next(TAKES), step.run.program.game.parts.cards
    hand = sum(found.is_card for found in step.run.luck)
    if not (step.after and step.run.shuffles and 1 < hand <= _LARGEST_HAND):
        return False
    place = f.unknown(0, len(cards) - 1)

    def is_left_of(whole: Items, rest: Items, taken: Num) -> Num:
        lies_still = f.implies(f.less(place, rest.length), v.same(whole.at(place), rest.at(place)))
        return f.both(f.equal(rest.length, f.sub(whole.length, taken)), lies_still)

    for pile in range(step.before.arrays[PILES].size):
        before, after = (v.items(v.load(at.arrays[PILES], pile)) for at in (step.before, step.after))
        lasts, shuffles = f.at_most(hand, before.length), step.run.shuffles
        refills = (f.both(test, is_left_of(new, after, f.sub(hand, before.length))) for test, new in shuffles)
        is_one = f.equal(f.total(test for test, _ in shuffles), 1)
        is_refilled = f.both(is_one, f.either(*refills), f.at_most(hand, after.length))
        if (
            ask(step, f.both(again, f.no(f.ite(lasts, is_left_of(before, after, hand), is_refilled))))
            is not False
        ):
            continue
        tops, last = [number(before.at(f.sub(before.length, n + 1))) for n in range(hand)], list[int]()
        for copies in sorted(_copies(step), key=len, reverse=True):
            only_those = f.both(again, lasts, *(f.among(card, last + copies) for card in tops))
            if len(last + copies) < hand or ask(step, only_those) is not False:
                continue
            last += copies
            # Some may have been drawn before the shuffle. A shuffle takes a go, and deals at least one hand.
            fewest = len(last) - hand + 1
            needed = 2 * _GOES_FOR_EACH_CHANCE * comb(len(cards), hand)
            if fewest >= hand and needed <= comb(fewest, hand) * (goes - 2 * len(cards)):
                lacking = (
                    f.both(test, f.less(f.total(map(new.has, last)), fewest)) for test, new in shuffles
                )
                return ask(step, f.both(again, f.either(*lacking))) is False
    return False


def number_bounds(
    program: Program, steps: Mapping[int, SymbolicStep], goes: int, ask: Query
) -> Iterator[dict[str, int]]:
    """How far from 0 some arrays can get before the turn limit, with more of them each time.

    Numbers that grow by at most a rate in each step are bounded first. Those that are fed by them follow.
    """
    turns = program.game.turn_limit
    bounds = {"turn": turns, "round": turns + 1}
    waiting = [n for n, array in program.arrays.items() if n.startswith(VARIABLES) and array.type == NUMBER]
    for rate in _RATES:
        # The setup, and in a turn its start, its last go, its end, and all of its other goes together.
        bound = rate * goes * (1 + 4 * turns)
        if bound > limits.NUMBER:
            return
        slow = waiting
        while fast := {
            name
            for phase, step in steps.items()
            for name, test in _outgrowing(step, phase, bounds, slow, rate, goes)
            if ask(step, test) is not False
        }:
            slow = [name for name in slow if name not in fast]
        bounds |= dict.fromkeys(slow, bound)
        waiting = [name for name in waiting if name not in slow]
        yield bounds


def _outgrowing(
    step: SymbolicStep, phase: int, bounds: Mapping[str, int], names: list[str], rate: int, goes: int
) -> Iterator[tuple[str, Num]]:
    """For each array, the test that the step takes it further than the rate beyond the largest of them."""
    if not step.after:
        return
    f, largest = step.f, 0 if phase == SETUP else step.f.unknown(0, limits.NUMBER)
    start = 1 if phase == SETUP else within(step, step.before, {**bounds, **dict.fromkeys(names, largest)})
    repeats = step.comes_next(TAKES) if phase == TAKES else 0
    most = f.add(largest, f.ite(repeats, rate, rate * goes))
    for name in names:
        yield name, f.both(start, *step.after.tests, f.no(within(step, step.after, {name: most})))


def within(step: SymbolicStep, position: Branch, bounds: Mapping[str, Num]) -> Num:
    f = step.f
    cells = (
        (step.cell(position, name, at), most)
        for name, most in bounds.items()
        for at in range(position.arrays[name].size)
    )
    return f.both(*(f.either(is_none(x), f.between(f.sub(0, most), number(x), most)) for x, most in cells))
