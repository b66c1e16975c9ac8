"""Lays out a game's steps as text."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import evolve

from rulekit.engine.steps import Step
from rulekit.view.phrases import Form, Phrase
from rulekit.view.wording import A_CARD, OUT_OF_THE_GAME, listed

_LEAVING = {Form.GOES: "leaves the game", Form.GO: "leave the game"}


def story_lines(steps: Iterable[Step]) -> Iterator[str]:
    """A heading for each turn, and under it each thing that happened with the rule that did it."""
    told: list[Step] | None = None
    for (turn, seat), within in groupby(condensed(steps), key=lambda step: (step.turn, step.seat)):
        # Not said of the last turn, which may still be under way.
        if told == []:
            yield "  Nothing happens."
        yield f"Turn {turn}, Player {seat + 1}:" if turn else "Getting ready:"
        told = [step for step in within if step.kind != "turn" and (step.kind != "rule" or step.speaks)]
        yield from (f"  {step.text}" + (f"  ({step.rule})" if step.rule else "") for step in told)


def condensed(steps: Iterable[Step]) -> list[Step]:
    """Joins steps that tell one thing twice, cards handed out in a row, and a move that is taken back."""
    told: list[Step] = []
    # The cards that the latest step hands out.
    row: list[str] = []
    for step in steps:
        same_rule = told and (told[-1].turn, told[-1].rule) == (step.turn, step.rule)
        in_row = same_rule and _hands_out_alike(told[-1], step)
        row = [*row, step.phrase.what] if in_row else [step.phrase.what]
        if same_rule and (
            phrase := evolve(step.phrase, what=_listed(row)) if in_row else _joined(told[-1], step)
        ):
            cards = tuple(dict.fromkeys([*told[-1].cards, *step.cards]))
            told[-1] = evolve(told[-1].reworded(phrase), cards=cards)
        elif (
            len(told) > 1
            and told[-1].kind == "rule"
            and (phrase := _taken_back(told[-2].phrase, step.phrase))
        ):
            told[-2:] = [told[-1], evolve(step.reworded(phrase), spaces=step.spaces[1:])]
        else:
            told.append(step)
    return [*map(_leaving, told)]


def _hands_out_alike(first: Step, second: Step) -> bool:
    is_handed = first.kind == "draw" and first.phrase.form in (Form.DEALT, Form.TAKEN)
    return is_handed and evolve(first.phrase, what=second.phrase.what) == second.phrase


def _listed(cards: list[str]) -> str:
    hidden = next((at for at, card in enumerate(cards) if card != A_CARD), len(cards))
    return listed([f"{hidden} cards", *cards[hidden:]] if hidden > 1 else cards)


def _leaving(step: Step) -> Step:
    said = step.phrase
    if said.form in _LEAVING and said.where == f"the cards {OUT_OF_THE_GAME}":
        return step.reworded(Phrase(what=f"{said.what}{said.origin} {_LEAVING[said.form]}"))
    return step


def _joined(first: Step, second: Step) -> Phrase | None:
    one, other = first.phrase, second.phrase
    if not one.who or one.who != other.who or one.what not in second.text:
        return None
    is_event, is_shown = second.kind == "event", one.what != A_CARD
    if one.form is Form.DRAWN and is_shown and is_event:
        return Phrase(Form.DID, f"draws {one.what} and {other.deed.replace(one.what, 'it')}", one.who)
    if one.form in (Form.CHOSEN, Form.AGREED) or (one.form is Form.LAID and is_shown):
        return other if is_event or (one.what and (first.kind, second.kind) == ("choice", "draw")) else None
    return None


def _taken_back(walk: Phrase, back: Phrase) -> Phrase | None:
    if walk.form in (Form.WALKED, Form.WALKED_BACK) and back == Phrase(
        Form.SENT, walk.what, where=walk.origin, origin=walk.where
    ):
        return Phrase(what=f"{walk.what} would move as far as {walk.where}, but stays on {walk.origin}")
    return None
