"""Lays out a game's story as text."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import evolve

from rulekit.view.narrator import Passage
from rulekit.view.wording import A_CARD, listed


def story_lines(passages: Iterable[Passage]) -> Iterator[str]:
    """A heading for each turn, and under it each thing that happened with the rule that did it."""
    told: list[Passage] | None = None
    for (turn, player), within in groupby(condensed(passages), key=lambda each: (each.turn, each.player)):
        # Not said of the last turn, which may still be under way.
        if told == []:
            yield "  Nothing happens."
        yield f"Turn {turn}, {player}:" if turn else "Getting ready:"
        told = happenings(within)
        yield from (f"  {each.text}" + (f"  ({each.rule})" if each.rule else "") for each in told)


def happenings(passages: Iterable[Passage]) -> list[Passage]:
    return [each for each in passages if each.kind != "turn" and (each.kind != "rule" or each.speaks)]


def condensed(passages: Iterable[Passage]) -> list[Passage]:
    """Joins passages that tell one thing twice, cards handed out in a row, and a move that is taken back."""
    told: list[Passage] = []
    # The cards that the latest passage hands out.
    row: list[str] = []
    for each in passages:
        # That somebody chose an unseen card is no news: the next passage says what became of it.
        if (each.form, each.what) == ("chosen", A_CARD):
            continue
        same_rule = told and (told[-1].turn, told[-1].rule) == (each.turn, each.rule)
        in_row = same_rule and _hands_out_alike(told[-1], each)
        row = [*row, each.what] if in_row else [each.what]
        if same_rule and (joined := each.reworded(what=_listed(row)) if in_row else _joined(told[-1], each)):
            cards = tuple(dict.fromkeys([*told[-1].cards, *each.cards]))
            told[-1] = evolve(joined, kind=told[-1].kind, cards=cards)
        elif len(told) > 1 and told[-1].kind == "rule" and _takes_back(told[-2], each):
            told[-2:] = [
                told[-1],
                each.reworded("{what} would move as far as {origin}, but stays on {where}"),
            ]
        else:
            told.append(each)
    return told


def _hands_out_alike(first: Passage, second: Passage) -> bool:
    is_handed = first.kind == "draw" and first.form == second.form in ("dealt", "taken")
    return is_handed and (first.who, first.said["where"]) == (second.who, second.said["where"])


def _listed(cards: list[str]) -> str:
    hidden = next((at for at, card in enumerate(cards) if card != A_CARD), len(cards))
    return listed([f"{hidden} cards", *cards[hidden:]] if hidden > 1 else cards)


def _joined(first: Passage, second: Passage) -> Passage | None:
    if not first.who or first.who != second.who or first.what not in second.deed:
        return None
    is_event, is_shown = second.kind == "event", first.what != A_CARD
    if first.form == "drawn" and is_shown and is_event:
        return second.reworded(what=f"draws {first.what} and {second.deed.replace(first.what, 'it')}")
    if first.form in ("chosen", "agreed") or (first.form == "laid" and is_shown):
        return second if is_event or (first.form, second.kind) == ("chosen", "draw") else None
    return None


def _takes_back(walk: Passage, back: Passage) -> bool:
    is_sent = walk.form in ("walked", "walked_back") and back.form == "sent"
    return is_sent and back.said == {**walk.said, "origin": walk.said["where"], "where": walk.said["origin"]}
