"""Words for what has changed on a card: its state, and the tokens that lie on it."""

from collections.abc import Sequence

from rulekit.engine.card_visibility import BOTH
from rulekit.engine.machine import Breach
from rulekit.engine.state import Position, State
from rulekit.model.components import Components, Variable
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, YESNO
from rulekit.view.data import CardState
from rulekit.view.wording import Wording


def shown_state(
    parts: Components, state: State | Position, card: int, *, front: bool, tokens: bool
) -> CardState:
    shown = (index for index, found in parts.card_variables if (tokens if found.tokens else front))
    return tuple((index, state.variables[index][card]) for index in shown)


def marks_of(words: Wording, state: CardState) -> tuple[str, ...]:
    """What is still as it began goes without saying."""
    cells = ((words.parts.variables[index], value) for index, value in state)
    changed = ((found, value) for found, value in cells if value != found.initial)
    return tuple(_mark(words, *cell) for cell in changed if not words.parts.is_bookkeeping(cell[0].name))


def _mark(words: Wording, variable: Variable, value: int | None) -> str:
    label = words.label(variable.name)
    if variable.tokens:
        return words.tokens(variable.name, value or 0)
    if variable.type == YESNO:
        return label if value else f"not {label}"
    if variable.type == NUMBER and "{n}" in label:
        return label.replace("{n}", str(value))
    return f"{label} {words.value(variable.type, value)}"


def with_marks(card: str, marks: Sequence[str]) -> str:
    """As in `[Wolf: tired, 2 wounds]`, or `a card with 2 wounds`."""
    if not marks:
        return card
    return f"{card[:-1]}: {', '.join(marks)}]" if card.endswith("]") else f"{card} with {', '.join(marks)}"


class _AtBreach(Wording):
    """Names each card with the state and the tokens that it had then, which tell its copies apart."""

    def __init__(self, game: Game, breach: Breach) -> None:
        super().__init__(game, breach.faces)
        self._cells = breach.card_state

    def card(self, index: int, sides: int = BOTH, showing: int | None = None) -> str:
        state = tuple((variable, values[index]) for variable, values in self._cells)
        return with_marks(super().card(index, sides, showing), marks_of(self, state))


def breach_values(game: Game, breach: Breach | None) -> tuple[tuple[str, str], ...]:
    if not breach:
        return ()
    words = _AtBreach(game, breach)
    return tuple((text, words.value(of, value)) for text, of, value in breach.values)
