"""Piles of which only the sizes are known.

Whenever a rule runs, each card lies in just one pile, and `where` names that pile. The prelude sees to this,
and it is taken on trust.
"""

from collections.abc import Sequence
from functools import cache

from rulekit.backends.smt.formulas import Formula, Num, high
from rulekit.backends.smt.values import Algebra, Cells, Items, Symbolic

PILES, WHERE = "piles", "where"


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
