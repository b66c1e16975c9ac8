"""Piles of which only the sizes are known.

Whenever a rule runs, each card lies in just one pile, and `where` names that pile. The prelude sees to this,
and it is taken on trust.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

from rulekit.backends.smt.formulas import Formula, Num, high
from rulekit.backends.smt.values import Algebra, Cells, Items, Symbolic, number

PILES, WHERE = "piles", "where"
_MOST_ONE_BY_ONE = 8


def any_piles(v: Algebra, sizes: Sequence[Num], cards: int, reached: Num) -> dict[str, Cells]:
    """Both arrays, for any way that so many cards can lie in piles of those sizes."""
    f = v.f
    card_at, home_of, place_of = f.name(), f.name(), f.name()
    homes = [pile for pile, size in enumerate(sizes) if high(size) > 0] or [0]

    def lying(pile: Num, index: Num) -> Num:
        return f.apply(card_at, (pile, index), 0, cards - 1)

    def place(card: Num) -> tuple[Num, Num]:
        return f.apply(home_of, (card,), homes[0], homes[-1]), f.apply(place_of, (card,), 0, cards - 1)

    @cache
    def where(card: Num) -> Num:
        # No real game reads past the end of a pile, so what was read from one does lie in it.
        if isinstance(card, Formula) and card.op == "apply" and card.args[0] == card_at:
            own: Num = card.args[1]
            return own
        if isinstance(card, Formula) and card.op == "ite":
            return f.ite(card.args[0], where(card.args[1]), where(card.args[2]))
        home, index = place(card)
        lies = f.both(f.less(index, f.pick(home, sizes)), f.equal(lying(home, index), card))
        f.note(home, f.implies(f.both(reached, f.between(0, card, cards - 1)), lies))
        return home

    def pile(own: int, size: Num) -> Items:
        def at(index: Num) -> Symbolic:
            card = lying(own, index)
            lies = f.both(*map(f.equal, place(card), (own, index)))
            f.note(card, f.implies(f.both(reached, f.at_most(0, index), f.less(index, size)), lies))
            return card

        if high(size) <= 2:
            return v.listed([(f.less(index, size), at(index)) for index in range(high(size))], size)
        return Items(size, at, lambda card: f.both(f.between(0, card, cards - 1), f.equal(where(card), own)))

    return {
        PILES: Cells(len(sizes), tuple(pile(*pair) for pair in enumerate(sizes))),
        WHERE: Cells(cards, where),
    }


def sizes_of(v: Algebra, piles: Cells) -> list[Num]:
    return [v.items(v.load(piles, at)).length for at in range(piles.size)]


def without_cards(v: Algebra, piles: Cells, where: Cells, cards: Items, reached: Num) -> Cells:
    """The piles, once those cards are taken out of them. No card is listed twice."""
    f, lists = v.f, [v.items(v.load(piles, at)) for at in range(piles.size)]
    if cards.entries is not None and len(cards.entries) <= _MOST_ONE_BY_ONE:
        for (test, card), at in product(cards.entries, range(piles.size)):
            if (hit := f.both(test, f.equal(number(v.load(where, number(card))), at))) != 0:
                rest = v.removed(lists[at], card, f.both(reached, hit), unique=True)
                lists[at] = v.items(v.merged(hit, rest, lists[at]))
        return Cells(piles.size, tuple(lists))
    taken = [f.unknown(0, high(pile.length)) for pile in lists]
    for at, (pile, count) in enumerate(zip(lists, taken, strict=True)):
        if count != 0:
            place, gives = f.unknown(0, high(cards.length) - 1), f.both(reached, f.less(0, count))
            one_is_here = f.both(f.less(place, cards.length), pile.has(number(cards.at(place))))
            adds_up = f.both(f.at_most(count, pile.length), f.equal(f.total(taken), cards.length))
            f.note(count, f.both(f.implies(reached, adds_up), f.implies(gives, one_is_here)))
            lists[at] = _rest_of(v, pile, cards, count, reached, where.size)
    return Cells(piles.size, tuple(lists))


def _rest_of(v: Algebra, pile: Items, gone: Items, count: Num, reached: Num, cards: int) -> Items:
    f, length = v.f, v.f.larger(v.f.sub(pile.length, count), 0)

    def has(card: Num) -> Num:
        return f.both(pile.has(card), f.no(gone.has(card)))

    def at(index: Num) -> Symbolic:
        card, is_read = f.unknown(0, cards - 1), f.both(reached, f.at_most(0, index), f.less(index, length))
        f.note(card, f.implies(is_read, has(card)))
        f.witness(is_read, card)
        return v.merged(f.equal(count, 0), pile.at(index), card)

    # The top card is the one that rules most often leave.
    top, has_any = number(pile.at(f.sub(pile.length, 1))), f.both(reached, f.less(0, pile.length))
    f.note(count, f.implies(f.both(has_any, f.no(gone.has(top))), f.less(0, length)))
    f.witness(has_any, top)
    return Items(length, at, has)
