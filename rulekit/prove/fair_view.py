"""Makes sure that a position holds just what the players know, as best play chooses by the position."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from rulekit.core import nodes as core
from rulekit.core.nodes import NONE, ONE, ZERO, AskKind, Binary, Command, Const, Load, Local
from rulekit.core.program import Program, Question
from rulekit.core.state import EVERY_CARD, NO_CARD, Seen, exposure
from rulekit.errors import InputError
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.types import CARD
from rulekit.prove.graph import Graph
from rulekit.prove.stepper import FAULT_POINT, Key, Stepper


def refusal(reason: str) -> InputError:
    return InputError(
        f"Best play cannot be worked out for this game: {reason}.\nWithout `--best`, the bots choose."
    )


def check_openness(program: Program, players: int) -> None:
    """What can be told without playing."""
    game = program.game
    if players == 1:
        return
    for pile in game.parts.piles:
        if pile.sight == "owner":
            raise refusal(f"only its owner sees the pile `{pile.name}`")
    if any(array.seen is Seen.BY_OWNER for array in program.arrays.values()):
        raise refusal("players have state that only they see")
    if any(isinstance(statement, logic.Choose) and statement.secret for statement in game.statements()):
        raise refusal("players choose in secret")
    if any(isinstance(statement, logic.RaceFor) for statement in game.statements()):
        raise refusal("players race, and being quick is no choice")


def showing_open_cards(game: Game, players: int, command: Command) -> Iterable[Command]:
    """Before a choice, it is settled which are the shuffled cards that a player can see."""
    if isinstance(command, core.Ask) and command.kind is AskKind.PICK:
        place = Local("a place")
        for number, pile in enumerate(game.parts.piles):
            shown = max(exposure(pile, seat, side) for seat in range(players) for side in ("front", "back"))
            if shown != NO_CARD:
                cards = Load("piles", Const(number))
                is_open: core.Term = Binary(">", Load("unseen", core.At(cards, place)), ZERO)
                if shown != EVERY_CARD:
                    is_open = core.Logic(
                        "and", (Binary("==", Binary("+", place, ONE), core.Len(cards)), is_open)
                    )
                revealing = core.If(is_open, (core.Call(None, "reveal", (Const(number), place, NONE)),))
                yield core.For(
                    place.name, core.OnList(core.ListOp.RANGE, (ZERO, core.Len(cards))), (revealing,)
                )
    yield command


class SecretWatch:
    """Notes the positions in which chance has just settled something that the players were not shown."""

    def __init__(self, stepper: Stepper) -> None:
        parts = stepper.program.game.parts
        self._stepper, self._parts = stepper, parts
        self._sides = {column.side for column in parts.card_columns.values()} or {"front"}
        self._secret: set[Key] = set()
        self._rolled = {face.die for face in parts.faces}
        self._dice = [card for cubes in parts.card_sets.values() if cubes.faces for card in cubes.cards]
        used = {*stepper.state.where, *(n for n, pile in enumerate(parts.piles) if not pile.is_box)}
        self.is_needed = bool(parts.cards) and not all(self._shows(pile, False) for pile in used)

    def __call__(self, key: Key, point: int, answer: Any, following: Key) -> None:
        stepper, state = self._stepper, self._stepper.state
        if FAULT_POINT in (point, stepper.point):
            return
        question = stepper.pauses[point].question
        if not (isinstance(question, Question) and question.kind in (AskKind.REVEAL, AskKind.CHANCE)):
            return
        lying = enumerate(state.piles)
        shown = {card for n, pile in lying for card in pile if self._shows(n, card == pile[-1])}
        real = {new: old for old, new in stepper.renamed.items()}
        shown, faces = {real.get(card, card) for card in shown}, state.arrays.get("faces", [])[:]
        # From here on, the state is as it was before the step.
        asked: list[Any] = [question.kind, *stepper.arguments(key)]
        match asked:
            case AskKind.REVEAL, pile, _, onto:
                settled = [] if self._shows(pile if onto is None else onto, False) else [answer]
            case _, options if question.type.innermost == CARD:
                picked = options[answer] if isinstance(options[answer], list) else [options[answer]]
                settled = [card for card in picked if not self._lies_open(card)]
            case _ if question.name in self._rolled:
                is_known = "faces" in stepper.pauses[point].live
                changed = (
                    die for die in self._dice if not is_known or faces[die] != state.arrays["faces"][die]
                )
                settled = [die for die in changed if not self._lies_open(die)]
            case _:
                settled = []
        if not all(isinstance(card, int) and card in shown for card in settled):
            self._secret.add(following)

    def _lies_open(self, card: object) -> bool:
        return isinstance(card, int) and self._shows(self._stepper.state.where[card], False)

    def _shows(self, pile: int, on_top: bool) -> bool:
        shown = partial(exposure, self._parts.piles[pile])
        least = min(shown(seat, side) for seat in range(self._stepper.players) for side in self._sides)
        return least == EVERY_CARD or (on_top and least != NO_CARD)

    def check(self, graph: Graph) -> None:
        if self._secret:
            after_secrets = np.isfinite(
                graph.distances(np.array([key in self._secret for key in graph.keys]))
            )
            choices = np.flatnonzero(after_secrets & graph.asking(AskKind.PICK, AskKind.RACE))
            if any(len(self._stepper.answers(graph.keys[at], int(graph.points[at]))) > 1 for at in choices):
                raise refusal(
                    "a player chooses after chance has settled a card or a die that not all can see"
                )
