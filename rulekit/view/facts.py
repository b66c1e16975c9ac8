"""Chooses what matters in a view, and says it in sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from rulekit.model.game import SCORE
from rulekit.model.types import BOX, GAME, NUMBER, PLAYER, SPACE
from rulekit.view.data import Item, ItemId, PawnView, PileView, ShownValue, TokenView, ValueView, View
from rulekit.view.english.conditions import marked
from rulekit.view.wording import Wording, capitalised, is_plural, listed

_MOST_FACTS, _MOST_CARDS, _MOST_LISTED = 36, 8, 60


def what_matters(view: View, reads: Collection[str], earlier: View | None = None) -> list[ItemId]:
    """First comes what the law or example at hand `reads`, by name, and then what has changed."""
    changed = {item.id for item in {*view.items} ^ {*(earlier or view).items}}
    items = {item.id: item for item in (*view.items, *(earlier or view).items)}

    def is_news(item: Item) -> bool:
        if isinstance(item, ShownValue) and item.is_repeat:
            return False
        if not item.is_idle or item.id in changed or isinstance(item, PawnView):
            return True
        if isinstance(item, ValueView) and not item.is_on_space:
            return not item.variable.each
        return item.name in reads

    found = filter(is_news, items.values())
    return [i.id for i in sorted(found, key=lambda i: (i.name not in reads, i.id not in changed, i.is_idle))]


def position_facts(words: Wording, view: View, reads: Collection[str] = ()) -> list[str]:
    def most_cards(pile: PileView) -> int:
        return _MOST_LISTED if pile.name in reads else _MOST_CARDS * (len(pile.cards) <= _MOST_CARDS)

    items = view.among(what_matters(view, reads))
    cards = {item.index: most_cards(item) for item in items if isinstance(item, PileView)}
    return facts(words, view, items, _MOST_FACTS, cards)


def facts(words: Wording, view: View, items: Sequence[Item], most: int, cards: dict[int, int]) -> list[str]:
    """The last `items` are left out first. `cards` has how many to name of each pile."""
    has_box, groups = any(item.holder == BOX for item in items), defaultdict(list)
    for item in items:
        groups[_told_with(item, has_box=has_box)].append(item)
    place = {item: at for at, item in enumerate(view.items)}
    kept = [sorted(group, key=place.__getitem__) for group in list(groups.values())[:most]]
    told = [_fact(words, view, group, cards) for group in sorted(kept, key=lambda group: place[group[0]])]
    told += [f"and {len(groups) - most:,} more"] * (len(groups) > most)
    return [f"{capitalised(fact)}." for fact in told]


def caption(words: Wording, item: Item) -> str:
    """Its name, where it stands under its player's or in the middle."""
    return item.label if item.holder == PLAYER else words.belonging(item.holder, item.owner, item.label)


def holder_name(words: Wording, item: Item) -> str:
    return "the " * item.holder.is_kind + words.value(item.holder, item.owner)


def pile_size(pile: PileView) -> str:
    one, many = ("die", "dice") if all(card.is_die for card in pile.cards) else ("card", "cards")
    return f"{len(pile.cards):,} {many if pile.cards[1:] else one}" if pile.cards else "nothing"


def pile_notes(pile: PileView, shown: int) -> list[str]:
    """What is known of it beyond the first so many cards: its contents, and the marks further down."""
    copies = Counter(card.text for card in pile.contents)
    contents = ", ".join(f"{count} of " * (count > 1) + text for text, count in copies.items())
    marked = (
        f"card {at}: {', '.join(c.marks)}" for at, c in enumerate(pile.cards[shown:], shown + 1) if c.marks
    )
    return [*[f"in some order: {contents}"] * bool(contents), *marked]


def score_sentence(words: Wording, view: View) -> str:
    """For the end of a game. It is empty if no score is in view."""
    scores = [value for value in view.all(ShownValue) if value.name == SCORE]
    each = (v.text if v.seat is None else f"{words.player(v.seat)} has {v.text}" for v in scores)
    return f"{scores[0].label}: {', '.join(each)}." if scores else ""


def _told_with(item: Item, *, has_box: bool) -> object:
    """Equal for items that share a sentence."""
    match item:
        case PawnView():
            return item.name, item.seat, item.space
        case TokenView():
            return item.name if has_box else item.owner
        case ValueView() if item.is_on_space:
            return item.name, item.value
    return item.id


def _fact(words: Wording, view: View, group: Sequence[Item], cards: dict[int, int]) -> str:
    match first := group[0]:
        case PawnView():
            return _of_pawns(words, first, len(group))
        case TokenView() if group[-1].holder == BOX:
            *held, box = (tokens for tokens in view.all(TokenView) if tokens.name == first.name)
            stock = f"has {box.label}" if box.count else f"is empty of {box.label.partition(' ')[2]}"
            return f"the box {stock}, and the players hold {listed([str(one.count) for one in held])}"
        case TokenView():
            return f"{holder_name(words, first)} has {listed([_or_no(one.label) for one in group])}"
        case PileView():
            return _of_pile(words, first, cards.get(first.index, 0))
        case ValueView() if first.is_on_space:
            return _of_spaces(words, first, _some([words.space(one.owner) for one in group], _MOST_LISTED))
        case ValueView():
            return _of_value(words, first)
        case ShownValue():
            whose = "" if first.seat is None else f" for {words.player(first.seat)}"
            return f"{first.label}{whose}: {first.text}"
    return first.label if first.seat is None else f"{words.player(first.seat)} {first.label}"


def _some(texts: Sequence[str], most: int) -> str:
    return listed([*texts[:most], *[f"{len(texts) - most:,} more"] * (len(texts) > most)])


def _or_no(count: str) -> str:
    return re.sub("^0 ", "no ", count)


def _of_pawns(words: Wording, pawn: PawnView, count: int) -> str:
    whose = words.belonging(pawn.holder, pawn.owner, pawn.label)
    who = f"{count} of {whose}s are" if count > 1 else f"{words.pawn(pawn.index)} is"
    parts = words.parts
    is_a_place = parts.spaces[pawn.space].owner is not None and parts.look(f"space.{pawn.space}").label
    return f"{who} {'in' if is_a_place else 'on'} {words.space(pawn.space)}"


def _of_pile(words: Wording, pile: PileView, most: int) -> str:
    told = f"{words.pile(pile.index)} {'have' if is_plural(pile.label) else 'has'} {pile_size(pile)}"
    if not most or not any(card.sides or card.marks for card in pile.cards):
        return told
    order = ", from the top" * (len(pile.cards) > 1 and not pile.is_sorted)
    return f"{told}{order}: {_some([c.text for c in pile.cards], most)}"


def _of_spaces(words: Wording, value: ValueView, where: str) -> str:
    if value.variable.tokens:
        return f"on {where}: {_or_no(words.tokens(value.name, value.number or 0))}"
    owning = [v for v in words.parts.variables if (v.holder, v.type) == (SPACE, PLAYER)]
    if owning == [value.variable]:
        return f"{'nobody' if value.number is None else value.text} has {where}"
    return f"the {value.label} of {where} is {value.text}"


def _of_value(words: Wording, value: ValueView) -> str:
    state = value.variable
    if state.tokens:
        return f"{holder_name(words, value)} has {_or_no(words.tokens(value.name, value.number or 0))}"
    which = f" for {words.value(state.each, value.index)}" if state.each else ""
    if isinstance(value.value, bool) and state.holder == PLAYER:
        key = which.removeprefix(" for ")
        return str(marked(words.player(value.owner), value.label, key, is_player=True, holds=value.value))
    if state.holder == GAME and not words.parts.look(state.name).label:
        # A bare name need not be a noun, so it gets no "the".
        return f"{value.label}{which}: {value.text}"
    verb = "are" if state.type == NUMBER and is_plural(value.label) else "is"
    return f"{words.belonging(value.holder, value.owner, value.label)}{which} {verb} {value.text}"
