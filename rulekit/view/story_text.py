"""Lays out a game's story as text."""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from attrs import evolve

from rulekit.view.narrator import Passage
from rulekit.view.wording import A_CARD, A_DIE, listed

_TAKEN_BACK = {
    "sent": "{what} would move as far as {origin}, but stays on {where}",
    "sent_back": "{what} would go past {origin}, so it stays on {where}",
}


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
    # The passages that the latest one was made of.
    row: list[Passage] = []
    for each in passages:
        # That somebody chose an unseen card is no news: the next passage says what became of it.
        if (each.form, each.what) == ("chosen", A_CARD):
            continue
        # A rule that fires for one space after another is named once.
        if (
            each.kind == "rule"
            and not each.speaks
            and told
            and (told[-1].form, told[-1].rule) == ("spread", each.rule)
        ):
            continue
        if each.form == "set_shared" and _repeats_a_choice(told, each):
            continue
        same_rule = told and (told[-1].turn, told[-1].rule) == (each.turn, each.rule)
        # What was picked at random is told by the state that it goes into.
        if same_rule and (told[-1].form, each.kind) == ("random", "set") and told[-1].what == each.what:
            told[-1], row = each, [each]
            continue
        in_row = same_rule and told[-1].kind != "choice" and _hands_out_alike(row[-1], each)
        row = [*row, each] if in_row else [each]
        if same_rule and (joined := _in_one(row) if in_row else _joined(told[-1], each)):
            cards = tuple(dict.fromkeys([*told[-1].cards, *each.cards]))
            told[-1] = evolve(joined, kind=told[-1].kind, cards=cards)
        elif same_rule and told[-1].kind == "set" and (joined := _joined_over_change(told[-2:], each)):
            told[-2] = joined
        elif len(told) > 1 and told[-1].kind == "rule" and _takes_back(told[-2], each):
            told[-2:] = [told[-1], each.reworded(_TAKEN_BACK[each.form])]
        else:
            told.append(each.reworded(what="it") if _lays_what_was_named(told[-2:], each) else each)
    return told


def _hands_out_alike(first: Passage, second: Passage) -> bool:
    if first.sentence != second.sentence or first.form != second.form:
        return False
    if first.form == "spread":
        return all(first.said.get(role) == second.said.get(role) for role in ("what", "origin"))
    is_handed = first.kind == "draw" and first.form in ("dealt", "taken")
    return is_handed and (first.who, first.said.get("where")) == (second.who, second.said.get("where"))


def _in_one(row: list[Passage]) -> Passage:
    last, cards = row[-1], [each.what for each in row]
    if last.form == "spread":
        sentence = last.sentence.replace("{where}", "each of {where}").removesuffix(" (now {now})")
        return last.reworded(sentence, where=listed([each.said["where"] for each in row]))
    noun = {A_CARD: "cards", A_DIE: "dice"}.get(cards[0])
    hidden = next((at for at, card in enumerate(cards) if card != cards[0]), len(cards)) if noun else 0
    return last.reworded(what=listed([f"{hidden} {noun}", *cards[hidden:]] if hidden > 1 else cards))


def _repeats_a_choice(told: list[Passage], change: Passage) -> bool:
    """As "the face bid is now 4" does after "Anna chooses 4 as the face to bid"."""
    run = takewhile(lambda each: each.kind == "choice" and each.rule == change.rule, reversed(told))
    named = (each for each in run if each.form == "chosen" and each.what == change.what)
    shares = (
        set(each.said.get("choice", "").split()) & set(change.said.get("cell", "").split()) for each in named
    )
    return any(words - {"the", "of", "to", "for"} for words in shares)


def _joined(first: Passage, second: Passage) -> Passage | None:
    is_own_pawn = second.kind == "move" and second.what == first.what and first.what.startswith(first.who)
    if first.form == "chosen" and is_own_pawn:
        return second
    if not first.who or first.who != second.who or first.what not in second.deed:
        return None
    is_event, is_shown = second.kind == "event", first.what != A_CARD
    if first.form == "drawn" and is_shown and is_event:
        return second.reworded(what=f"draws {first.what} and {second.deed.replace(first.what, 'it')}")
    # What a choice leads to at once tells it better.
    if first.kind == "choice" and first.form in ("chosen", "agreed", "claimed") and is_event:
        return second
    if first.form == "chosen" and (
        second.kind == "draw" or (second.form, second.what) == ("claimed", first.what)
    ):
        return second
    return second if first.form == "laid" and is_shown and is_event else None


def _joined_over_change(latest: list[Passage], event: Passage) -> Passage | None:
    """For a rule that lays a card, notes something about it, and only then announces it."""
    is_laid = (latest[0].form, latest[0].rule) == ("laid", event.rule) and event.kind == "event"
    return _joined(latest[0], event) if is_laid else None


def _lays_what_was_named(latest: list[Passage], laying: Passage) -> bool:
    named = (each for each in happenings(latest)[-1:] if each.form == "event" and each.who == laying.who)
    return laying.form == "laid" and "[" in laying.what and any(e.what.endswith(laying.what) for e in named)


def _takes_back(walk: Passage, back: Passage) -> bool:
    is_sent = walk.form in ("walked", "walked_back") and back.form in _TAKEN_BACK
    return is_sent and back.said == {**walk.said, "origin": walk.said["where"], "where": walk.said["origin"]}
