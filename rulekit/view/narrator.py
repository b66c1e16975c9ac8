"""Puts the steps of a game into words, for an onlooker who knows everything or for some of the players."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any

from attrs import evolve, frozen

from rulekit.engine.card_visibility import FRONT, NEITHER
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer
from rulekit.engine.replay.format import Replay, settings_of
from rulekit.engine.steps import Mention, Seats, Step
from rulekit.loader.secrets.offers import dependence
from rulekit.loader.secrets.rules import rules_about_secrets, rules_hiding_attempts, unnamed_rules
from rulekit.view.card_marks import marks_of, with_marks
from rulekit.view.english.calls import why_called
from rulekit.view.sentences import sentence_of
from rulekit.view.wording import Wording, capitalised, listed, seat_name


@frozen
class Passage:
    """A step in words, with nothing that its readers may not know. `player` is the name of `seat`.

    `text` is `sentence` filled with what is `said`, and these are kept so that passages can be joined.
    Only `what` names cards.
    """

    turn: int
    seat: int
    player: str
    kind: str
    rule: str
    text: str = ""
    speaks: bool = False
    form: str = ""
    sentence: str = ""
    said: Mapping[str, str] = {}
    cards: tuple[tuple[int, int], ...] = ()

    @property
    def who(self) -> str:
        return self.said.get("who", "")

    @property
    def what(self) -> str:
        return self.said.get("what", "")

    @property
    def deed(self) -> str:
        return self.sentence.removeprefix("{who} ").format_map(self.said)

    def reworded(self, sentence: str = "", **changes: str) -> "Passage":
        sentence, said = sentence or self.sentence, {**self.said, **changes}
        return evolve(self, text=capitalised(sentence.format_map(said)) + ".", sentence=sentence, said=said)


def narrated(words: Wording, steps: Iterable[Step], seats: Sequence[int] | None = None) -> list[Passage]:
    """With `seats`, only what all of them may know.

    That a rule about cards or secrets fired, or had something to offer, may hang on what is hidden. So of
    such a rule they are told only what it did.
    """
    discreet = () if seats is None else rules_about_secrets(words.game) | unnamed_rules(words.game)
    told = (
        step
        for step in steps
        if step.kind not in ("rule", "decline") or step.rule not in discreet or step.is_call
    )
    kept: list[tuple[Step, Passage]] = []
    for step in (step for step in told if _are_told(seats, step.to)):
        whole = whole_walk(kept[-1][0], step) if kept and seats is not None else None
        if (passage := _passage(words, whole or step, seats)).text:
            kept[len(kept) - bool(whole) :] = [(whole or step, passage)]
    # A walk right round a ring is not told in one stretch, and so not in several.
    return [passage for step, passage in kept if len({*step.spaces}) != 1 or step.form == "stay"]


def whole_walk(first: Step, second: Step) -> Step | None:
    """Two stretches of one walk as one. Where it was broken off would tell where a secret thing happened."""
    if not (second.goes_on and first.form == second.form and first.facts["what"] == second.facts["what"]):
        return None
    facts = {**first.facts, "where": second.facts["where"]}
    return evolve(first, event=(*first.event[:-1], second.event[-1]), facts=facts)


def as_recalled(machine: Machine, steps: Iterable[Step]) -> Iterator[Step]:
    """A round after a face-down card was turned up for all, it is up to the players to remember it."""
    last = machine.state.turn - max(2, machine.players)
    for step in steps:
        is_past = (
            step.form == "sees" and step.turn <= last and (machine.players == 1 or not step.facts["who"])
        )
        if is_past and machine.game.parts.piles[step.facts["where"].value].sight == "down":
            backs = tuple(evolve(one, sides=(NEITHER,) * machine.players) for one in step.facts["what"])
            yield evolve(step, facts={**step.facts, "what": backs})
        else:
            yield step


def history_of(machine: Machine, steps: Iterable[Step], seats: Sequence[int] | None = None) -> list[Passage]:
    return narrated(Wording.of(machine), steps, seats)


def as_saved(replay: Replay) -> list[Passage]:
    return [
        Passage(s.turn, s.seat, seat_name(s.seat), s.kind, s.rule, s.written, True)
        for s in replay.steps
        if s.written
    ]


def as_written(machine: Machine, steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps that a replay keeps, each with its text, which is empty for bookkeeping."""
    words, kept = Wording(machine.game), (step for step in steps if step.kind != "rule" or step.speaks)
    return tuple(evolve(step, written=_passage(words, step, None).text) for step in kept)


def replay_of(machine: Machine, answers: Iterable[Answer], *, note: str = "") -> Replay:
    """The game on `machine` so far. Its program must trace."""
    game, story = machine.game, as_written(machine, machine.steps)
    rules = game.reference, game.title, game.overrides, settings_of(machine)
    return Replay(*rules, machine.players, machine.state.turn, tuple(answers), story, note)


def _are_told(seats: Sequence[int] | None, to: Seats) -> bool:
    return seats is None or to is None or all(seat in to for seat in seats)


def _passage(words: Wording, step: Step, seats: Sequence[int] | None) -> Passage:
    rule = "" if seats is not None and step.rule in unnamed_rules(words.game) else step.rule
    head = step.turn, step.seat, words.player(step.seat), step.kind, rule
    if not step.form:
        return Passage(*head, step.written, step.speaks)
    if seats is not None and step.form == "tokens" and step.rule in rules_hiding_attempts(words.game):
        step = evolve(step, facts={**step.facts, "due": step.facts["moved"]})
    if step.is_call:
        who = words.player(step.facts["who"].value)
        why = why_called(words, step.facts["call"], who, step.facts["reasons"])
        call = Passage(*head, speaks=True, form=step.form)
        return call.reworded(f"{step.form}, {{who}}" + ": {why}" * bool(why), who=who, why=why)
    said = {role: _in_words(words, step, fact, seats) for role, fact in step.facts.items()}
    form, sentence = sentence_of(words, step, said, is_shown=_are_told(seats, step.facts.get("knowers")))
    # What was not used may be a secret.
    used = {role: text for role, text in said.items() if f"{{{role}}}" in sentence or form == "claimed"}
    passage = Passage(*head, form=form, cards=step.cards if seats is None else ())
    return passage.reworded(sentence, **used) if sentence else passage


def _in_words(words: Wording, step: Step, fact: Any, seats: Sequence[int] | None) -> str:
    # Several are chosen in the order of their list, which may be a secret.
    is_sorted = (
        seats is not None and step.form == "chosen" and step.event[1] in dependence(words.game).choices
    )
    if isinstance(fact, Mention):
        value = fact.value
        if is_sorted and fact.of.item:
            value = sorted(value, key=lambda item: (item is None, item))
        return words.value(fact.of, value) if _are_told(seats, fact.to) else "a hidden option"
    if not isinstance(fact, tuple):
        return str(fact)
    shown, hidden = [], []
    for one in fact:
        sides = one.told if seats is None else reduce(and_, (one.sides[seat] for seat in seats))
        # A die that is handed out has yet to be rolled.
        if not sides or (one.face is not None and step.form == "dealt"):
            hidden.append(one.card)
        else:
            is_moved_die = one.face is not None and step.kind in ("draw", "cards")
            text = "a die showing " * is_moved_die + words.card_in_sentence(one.card, sides, one.face)
            # Two players may have the same card, and nothing else in these sentences says where it lies.
            is_changed = step.form == "tokens" or fact is step.facts.get("card")
            if is_changed and one.keeper is not None and one.keeper != step.seat:
                text = f"{words.player(one.keeper)}'s {re.sub('^(the|an?) ', '', text)}"
            shown.append(with_marks(text, marks_of(words, one.state if sides & FRONT else ())))
    shown = sorted(shown) if is_sorted else shown
    return listed([*shown, words.hidden(hidden)] if hidden else shown)
