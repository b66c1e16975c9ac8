"""Lays out a game's steps as text."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import evolve

from rulekit.engine.story.steps import Step
from rulekit.engine.story.wording import OUT_OF_THE_GAME

_DRAW = re.compile(r"(Player \d+) draws (\[.*\]) onto [^\]]*")
_RETOLD = re.compile(r'(Player \d+) (?:chooses "[^"]*"(?:: (.*))?|lays (\[.*\]) on [^\]]*)\.')
_WALK = re.compile(r"(.*) moves (?:back )?from (.*) to (.*)\.")
_HANDED = re.compile(r"(Player \d+ (?:is dealt|draws)) (.*) (from [^\]]*)")
_LEAVING = re.compile(rf"(.*) go(es)?( from [^\]]*)? (?:to|under) the cards {OUT_OF_THE_GAME}\.")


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
    for step in steps:
        same_rule = told and (told[-1].turn, told[-1].rule) == (step.turn, step.rule)
        if same_rule and (text := _joined(told[-1], step)):
            cards = tuple(dict.fromkeys([*told[-1].cards, *step.cards]))
            told[-1] = evolve(told[-1], text=text, seat_texts=(), cards=cards)
        elif len(told) > 1 and told[-1].kind == "rule" and (text := _taken_back(told[-2], step)):
            told[-2:] = [told[-1], evolve(step, text=text, spaces=step.spaces[1:])]
        else:
            told.append(step)
    return [
        evolve(step, text=_leaving(step.text)) if _LEAVING.fullmatch(step.text) else step for step in told
    ]


def _leaving(text: str) -> str:
    return _LEAVING.sub(lambda said: f"{said[1]}{said[3] or ''} leave{'s' * bool(said[2])} the game.", text)


def _joined(first: Step, second: Step) -> str:
    if first.kind == second.kind == "draw":
        earlier, later = _HANDED.fullmatch(first.text), _HANDED.fullmatch(second.text)
        if earlier and later and (earlier[1], earlier[3]) == (later[1], later[3]):
            return f"{earlier[1]} {_with_another(earlier[2], later[2])} {later[3]}"
    found = _DRAW.fullmatch(first.text) or _RETOLD.fullmatch(first.text)
    retells = second.kind == "event" or (first.kind, second.kind) == ("choice", "draw")
    if not (retells and found and second.text.startswith(f"{found[1]} ")):
        return ""
    thing = next(filter(None, found.groups()[1:]), "")
    if thing not in second.text or not (thing or second.kind == "event"):
        return ""
    if found.re is _DRAW:
        return f"{found[1]} draws {thing} and{second.text.removeprefix(found[1]).replace(thing, 'it')}"
    return second.text


def _taken_back(first: Step, second: Step) -> str:
    walk = _WALK.fullmatch(first.text)
    if first.kind == "move" and walk and second.text == f"{walk[1]} is sent from {walk[3]} to {walk[2]}.":
        return f"{walk[1]} would move as far as {walk[3]}, but stays on {walk[2]}."
    return ""


def _with_another(cards: str, card: str) -> str:
    hidden = re.fullmatch(r"a card|(\d+) cards", cards)
    if hidden and card == "a card":
        return f"{int(hidden[1] or 1) + 1} cards"
    return re.sub(r"(?:(?<=\])|(?<=card)|(?<=cards)) and (?=\[|a card)", ", ", cards) + f" and {card}"
