"""Retells an example's steps as a rulebook would: briefly, with a letter for a card that has a long name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from string import ascii_uppercase

from attrs import evolve, frozen

from rulekit.engine.steps import Step
from rulekit.view.narrator import Passage, narrated
from rulekit.view.story_text import condensed, happenings
from rulekit.view.wording import A_CARD, Wording, counted

_FIRST_LINES, _LAST_LINES = 10, 5
_LONGEST_NAME, _MOST_LETTERS, _MOST_DEALT = 24, 6, 3


@frozen
class ExampleLine:
    """A `key` line is caused by a rule that the example is for."""

    text: str
    key: bool


@frozen
class Telling:
    """`cards` has each card that the lines name, with the sides that they tell. Some have `letters`."""

    lines: tuple[ExampleLine, ...]
    cards: Mapping[int, int]
    letters: Mapping[int, str]


def tell(words: Wording, steps: Sequence[Step], subjects: Sequence[str], players: int) -> Telling:
    told = narrated(words, steps)
    deals = sum(step.form == "dealt" for step in told)
    are_counted = deals > _MOST_DEALT or any(_is_long(words, step) for step in told)
    runs = groupby(told, key=lambda step: are_counted and step.form == "dealt")
    brief = [step for dealt, run in runs for step in (_deals(words, list(run), players) if dealt else run)]
    # A die is told by the face that it had at the time, and never by a letter or as "that card".
    brief = [evolve(s, cards=tuple(c for c in s.cards if words.faces[c[0]] is None)) for s in brief]
    told = happenings(condensed(brief))
    if (left_out := len(told) - _FIRST_LINES - _LAST_LINES) > 1:
        told[_FIRST_LINES:-_LAST_LINES] = [
            Passage(0, 0, "", "", "", f"… and so on, for {counted(left_out, 'more step')}.")
        ]
    cards: dict[int, int] = {}
    for card, sides in (named for step in told for named in step.cards):
        cards[card] = cards.get(card, 0) | sides
    lettered = len(cards) <= _MOST_LETTERS and any(_is_long(words, step) for step in told)
    letters = dict(zip(cards, ascii_uppercase, strict=False)) if lettered else {}
    renamed = (
        [_with_letters(words, step, letters) for step in told] if letters else _without_repeats(words, told)
    )
    told = _joined_events(words, told, renamed)
    # Where every line is key, none stands out.
    some_are_key = any(step.kind and step.rule not in subjects for step in told)
    return Telling(
        tuple(ExampleLine(s.text, some_are_key and s.rule in subjects) for s in told), cards, letters
    )


def _is_long(words: Wording, step: Passage) -> bool:
    return any(len(words.card(card, sides)) > _LONGEST_NAME for card, sides in step.cards)


def _deals(words: Wording, steps: Sequence[Passage], players: int) -> Iterator[Passage]:
    """Counts the cards that are dealt. The picture shows them."""
    hands: dict[str, Counter[str]] = defaultdict(Counter)
    for step in steps:
        hands[step.said.get("where", "")][step.who] += 1
    are_dice = all(words.faces[card] is not None for step in steps for card, _ in step.cards)
    noun = ("die", "dice") if are_dice and steps[0].cards else ("card",)
    for source, sizes in hands.items():
        alike = len(sizes) == players > 1 and len(set(sizes.values())) == 1
        for who, size in ({"Each player": min(sizes.values())} if alike else sizes).items():
            deal = steps[0].reworded(who=who, what=counted(size, *noun), where=source)
            yield evolve(deal, kind="cards", cards=())


def _renamed(words: Wording, step: Passage, name: Callable[[int], str], times: int = -1) -> Passage:
    what = step.what
    for card, sides in step.cards:
        if (shown := words.card_in_sentence(card, sides)) != A_CARD:
            what = what.replace(shown, name(card), times)
    return step.reworded(what=what) if step.cards else step


def _with_letters(words: Wording, step: Passage, letters: Mapping[int, str]) -> Passage:
    step = _renamed(words, step, lambda card: f"[card {letters[card]}]", 1)
    return evolve(step, text="[C" + step.text[2:]) if step.text.startswith("[c") else step


def _without_repeats(words: Wording, steps: Sequence[Passage]) -> Iterator[Passage]:
    """A card that has just been named is not named again."""
    latest: list[int] = []
    for step in steps:
        named = list(dict.fromkeys(card for card, _ in step.cards))
        yield _renamed(words, step, lambda _: "that card") if len(named) == 1 and named == latest else step
        latest = named or latest


def _joined_events(words: Wording, steps: Sequence[Passage], renamed: Iterable[Passage]) -> list[Passage]:
    """Two things that one player does to one card make one sentence."""
    told: list[Passage] = []
    for step, short in zip(steps, renamed, strict=True):
        same_card = told and len(step.cards) == 1 and {c for c, _ in told[-1].cards} == {step.cards[0][0]}
        if same_card and step.kind == "event" and step.who and step.who == told[-1].who:
            deeds = f"{told[-1].deed} and {_renamed(words, step, lambda _: 'it').deed}"
            told[-1] = evolve(step.reworded(what=deeds), cards=())
        else:
            told.append(short)
    return told
