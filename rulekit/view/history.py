"""What players know of what has happened: the steps, the latest throw, and cards that were turned up."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from rulekit.engine.examples import ExampleRun
from rulekit.engine.machine import Machine
from rulekit.model.components import Components
from rulekit.model.types import PILE
from rulekit.view.narrator import history_of


def latest_throw(machine: Machine, seats: Sequence[int]) -> tuple[tuple[str, int], ...]:
    """Each die and its face. Dice in piles show where they lie."""
    dice, thrown = machine.game.parts.dice, list[tuple[str, int]]()
    for step in reversed(machine.steps) if dice else ():
        die = dice.get(step.event[1]) if step.event[:1] == ("roll",) else None
        if (die or thrown) and history_of(machine, [step], seats):
            if not die:
                break
            thrown.append((die.name, step.facts["what"].value))
    return tuple(reversed(thrown))


def turned_up(machine: Machine, seats: Sequence[int]) -> set[int]:
    """The piles whose one card, or whose dice, all of `seats` were shown in this turn as they now lie."""
    laid, found = set[str](), set[int]()
    for step in takewhile(lambda step: step.turn == machine.state.turn, reversed(machine.steps)):
        # An ordinary roll turns no die in a pile, and may be a secret.
        if step.event[:1] == ("roll_dice",):
            laid.add("")
        elif step.kind in ("draw", "cards", "shuffle"):
            # Also a move that changed nothing, which has no event.
            laid.update(step.event[1:2] or [machine.spelling.key(PILE, step.facts["where"].value)])
        elif step.event[:1] == ("sees",) and {str(seat + 1) for seat in seats} <= {*step.event[1].split()}:
            card = step.cards[0][0]
            pile = machine.state.where[card]
            is_there = machine.spelling.key(PILE, pile) == step.event[2] and step.event[2] not in laid
            are_dice = machine.faces[card] is not None
            # Once a card has left the pile, to show what is left would tell which it was.
            is_whole = step.facts["is_whole"] and {c for c, _ in step.cards} == {*machine.state.piles[pile]}
            if is_there and is_whole and ("" not in laid if are_dice else len(step.cards) == 1):
                found.add(pile)
    return found


def cards_shown(parts: Components, run: ExampleRun) -> list[tuple[int, int | None]]:
    """Those that an example's rules show, each with its face if it is a die.

    A die that was rolled both before and after it was shown is left out: no position has that face.
    """
    seen: dict[int, int | None] = {}
    rolled = defaultdict(list)
    for place, step in enumerate(run.steps):
        for card, _ in step.cards if step.kind == "roll" else ():
            rolled[card].append(place)
    for place, step in enumerate(run.steps):
        for card, _ in step.cards if step.kind == "sees" else ():
            rolls = rolled[card]
            if not parts.card_sets[parts.cards[card].set_name].faces:
                seen[card] = None
            elif not rolls or rolls[0] > place or rolls[-1] < place:
                seen[card] = (run.before if rolls and rolls[0] > place else run.after).arrays["faces"][card]
    return list(seen.items())
