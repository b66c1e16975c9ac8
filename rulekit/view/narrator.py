"""Puts the steps of a game into words, for an onlooker who knows everything or for some of the players."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any

from attrs import evolve, frozen

from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer
from rulekit.engine.replay.format import Replay, settings_of
from rulekit.engine.steps import Mention, Seats, Step
from rulekit.loader.secrets.rules import rules_about_secrets
from rulekit.model.logic import Win
from rulekit.model.types import BOX, GAME, NUMBER, PLAYER, YESNO
from rulekit.view.wording import OUT_OF_THE_GAME, Wording, capitalised, is_plural, listed, seat_name, spaced

# For each form of step. The other forms get theirs from `_sentence`.
_SENTENCES = {
    "turn": "{who}'s turn",
    "missed": "{who} misses this turn",
    "go_again": "{who} will go again",
    "end_turn": "{who} may not go on this turn",
    "pass_turn": "{who} is to play next",
    "miss_turn": "{who} will miss a turn",
    "miss_no_turn": "{who} will not miss a turn after all",
    "sit_out": "{who} will sit out the next race",
    "sit_in": "{who} will not sit out after all",
    "left_out": "{who} sits out this race",
    "reverse": "play now goes the other way",
    "return": "everybody is back in",
    "finish": "{who} finishes, in place {place}",
    "secret": "{who} chooses in secret",
    "nobody": "nobody reacts",
    "roll": "{who} rolls {what}",
    "random": "chance picks {what}",
    "shuffle": "{what} is shuffled",
    "dealt": "{who} is dealt {what} from {where}",
    "taken": "{who} draws {what} from {where}",
    "drawn": "{who} draws {what} onto {where}",
    "laid": "{who} lays {what} on {where}",
    "agreed": '{who} chooses "{choice}"',
    "chosen": '{who} chooses "{choice}": {what}',
    "declined": '{who} says no to "{choice}"',
    "walked": "{what} moves from {origin} to {where}",
    "walked_back": "{what} moves back from {origin} to {where}",
    "jumped": "{what} jumps from {origin} to {where}",
    "sent": "{what} is sent from {origin} to {where}",
    "stay": "{what} stays on {where}",
}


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
    discreet = () if seats is None else rules_about_secrets(words.game)
    told = (step for step in steps if step.kind not in ("rule", "decline") or step.rule not in discreet)
    return [_passage(words, step, seats) for step in told if _are_told(seats, step.to)]


def history_of(machine: Machine, steps: Iterable[Step], seats: Sequence[int] | None = None) -> list[Passage]:
    return narrated(Wording.of(machine), steps, seats)


def as_saved(replay: Replay) -> list[Passage]:
    return [Passage(s.turn, s.seat, seat_name(s.seat), s.kind, s.rule, s.written, True) for s in replay.steps]


def as_written(machine: Machine, steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps that a replay keeps, each with its text."""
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
    head = step.turn, step.seat, words.player(step.seat), step.kind, step.rule
    if not step.form:
        return Passage(*head, step.written, step.speaks)
    said = {role: _in_words(words, fact, seats) for role, fact in step.facts.items()}
    sentence = _sentence(words, step, said, seats)
    # What was not used may be a secret.
    used = {role: text for role, text in said.items() if f"{{{role}}}" in sentence}
    return Passage(*head, form=step.form, cards=step.cards if seats is None else ()).reworded(
        sentence, **used
    )


def _in_words(words: Wording, fact: Any, seats: Sequence[int] | None) -> str:
    if isinstance(fact, Mention):
        return words.value(fact.of, fact.value) if _are_told(seats, fact.to) else "a hidden option"
    if not isinstance(fact, tuple):
        return str(fact)
    sides = [one.told if seats is None else reduce(and_, (one.sides[s] for s in seats)) for one in fact]
    cards = list(zip(fact, sides, strict=True))
    shown = " ".join(words.card(one.card, seen, one.face) for one, seen in cards if seen)
    hidden = [one.card for one, seen in cards if not seen]
    return " and ".join(filter(None, [shown, words.hidden(hidden) if hidden else ""]))


def _sentence(words: Wording, step: Step, said: dict[str, str], seats: Sequence[int] | None) -> str:
    """It may add to what is `said`. No label or name goes into the sentence itself, which is a format."""
    facts = step.facts
    match step.form:
        case "agreed" | "chosen" | "declined":
            said["choice"] = words.label(step.event[1])
        case "laid":
            pile = words.parts.piles[facts["where"].value]
            if (pile.holder, pile.owner) == (PLAYER, facts["who"].value):
                said["where"] = f"their {words.label(pile.name)}"
        case "went":
            return _went(step, said)
        case "tokens":
            return _tokens(words, step, said)
        case "event":
            return _event(words, step, said)
        case "end":
            said["who"] = listed([words.player(seat) for seat in facts["who"].value]) or "nobody"
            return "{who} win" if len(facts["who"].value) > 1 else "{who} wins"
        case "finish" if any(isinstance(found, Win) for found in words.game.statements()):
            # Where a rule says who wins, the first to finish may well be the first to lose.
            return "{who} takes no more turns"
        case "set":
            return f"{{cell}} {_cell(words, step, said)} now {{what}}"
        case "sees":
            return _see(step) + " {what} in {where}"
        case "sees_state":
            verb, is_shown = _cell(words, step, said), _are_told(seats, facts["knowers"])
            return _see(step) + (f" that {{cell}} {verb} {{what}}" if is_shown else " {cell}")
    return _SENTENCES[step.form]


def _went(step: Step, said: dict[str, str]) -> str:
    facts, ending = step.facts, "s" * (len(step.facts["what"]) == 1)
    go, origin = "goes" if ending else "go", " from {origin}" if facts["origin"] else ""
    if facts["origin"] == facts["where"]:
        return f"{{what}} {go} to the {'bottom' if facts['under'] else 'top'} of {{where}}"
    if said["where"] == f"the cards {OUT_OF_THE_GAME}":
        return f"{{what}}{origin} leave{ending} the game"
    return f"{{what}} {go}{origin} {'under' if facts['under'] else 'to'} {{where}}"


def _tokens(words: Wording, step: Step, said: dict[str, str]) -> str:
    facts, giver = step.facts, step.facts["origin"].of
    said["what"] = words.tokens(step.event[1], facts["moved"])
    said |= {role: f"the {said[role]}" for role in ("origin", "where") if facts[role].of.is_kind}
    what = "{what}, as there are no more" if facts["moved"] < facts["due"] else "{what}"
    if giver == BOX:
        return f"{{where}} gets {what} (now {{now}})"
    if facts["where"].of == BOX:
        return f"{{origin}} {'pays' if giver == PLAYER else 'loses'} {what} (now {{left}})"
    if giver == PLAYER:
        return f"{{origin}} gives {what} to {{where}}"
    return f"{{where}} gets {what} from {{origin}} (now {{now}})"


def _event(words: Wording, step: Step, said: dict[str, str]) -> str:
    phrase = words.game.events[step.facts["index"]].phrase
    parts = [spaced(part) if isinstance(part, str) else said[str(at)] for at, part in enumerate(phrase)]
    subject = step.facts.get("0")
    is_deed = (
        isinstance(subject, Mention) and subject.of == PLAYER and subject.value is not None and parts[1:]
    )
    said |= {"who": parts[0], "what": " ".join(parts[1:] if is_deed else parts)}
    return "{who} {what}" if is_deed else "{what}"


def _cell(words: Wording, step: Step, said: dict[str, str]) -> str:
    """Adds what a cell of state is called, and gives its verb."""
    variable = words.parts.variables[step.facts["index"]]
    name = words.label(variable.name)
    name = f'"{name}"' if variable.type == YESNO else name
    said["cell"] = words.state_cell(variable, step.facts["slot"], name)
    if variable.holder == GAME and not words.parts.look(variable.name).label:
        # Without a label it may be no noun, as with `came_from`.
        said["cell"] = name = f'"{spaced(variable.name)}"'
    return "are" if variable.type == NUMBER and is_plural(name) else "is"


def _see(step: Step) -> str:
    who = step.facts["who"]
    return "everybody sees" if who is None else "{who} see" if len(who.value) > 1 else "{who} sees"
