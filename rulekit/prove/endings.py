"""Shows that a game ends, given that no step of it faults."""

from collections.abc import Mapping

from attrs import frozen

from rulekit.backends.smt.claims import Linear
from rulekit.backends.smt.formulas import Num, high, low
from rulekit.backends.smt.piles import PILES
from rulekit.backends.smt.steps import SymbolicStep
from rulekit.backends.smt.values import is_none, number
from rulekit.core.state import STARTS, TAKES
from rulekit.model.game import Game
from rulekit.prove.bounds import Query
from rulekit.prove.circles import can_always_end, lasting_cells
from rulekit.prove.guesses import PHASES, Count, Samples
from rulekit.prove.relations import relations


@frozen
class EndProof:
    """A `count` moves on in every turn. If the game `has_circles`, it can always still end."""

    count: Count | None = None
    has_circles: bool = False


def may_be_shown(samples: Samples) -> bool:
    """Whether the games that were played give any hope."""
    ties = (guess for guess in relations(samples) if isinstance(guess, Linear))
    arrays = ({feature.array for feature, _ in tie.terms} for tie in ties)
    is_counted = (
        found & {"turn", "round"} and found - {"turn", "round", "current", "next", "due", "turns_due"}
        for found in arrays
    )
    return bool(any(samples.counts(STARTS)) or lasting_cells(samples) or any(is_counted))


def ending_of(
    samples: Samples, steps: Mapping[int, SymbolicStep], ask: Query, *, circles: bool
) -> EndProof | None:
    game, starts = samples.game, steps[STARTS]
    for count in samples.counts(STARTS):
        if fall_of(starts, count, game)[1] < game.turn_limit and _moves_on(count, steps, game, ask):
            return EndProof(count)
    if ask(starts, starts.f.at_most(game.turn_limit, number(starts.cell(starts.before, "turn")))) is False:
        return EndProof()
    return EndProof(has_circles=True) if circles and can_always_end(samples, steps, ask) else None


def fall_of(step: SymbolicStep, count: Count, game: Game) -> tuple[Num, int]:
    """By how much the step moves the count on, and how far it can go in all."""
    f, end = step.f, step.after or step.before
    before, after = (step.total(at, count.array, count.cells) for at in (step.before, end))
    no_number = f.either(*(is_none(step.cell(end, count.array, at)) for at in count.cells))
    span = high(before) - low(before)
    if count.array == PILES:
        span = min(span, len(game.parts.cards))
    return f.ite(no_number, -1, f.times(f.sub(before, after), count.sign)), span


def _moves_on(count: Count, steps: Mapping[int, SymbolicStep], game: Game, ask: Query) -> bool:
    """Whether no step moves it back, and some step of each turn moves it on."""

    def falls_by(step: SymbolicStep, least: int, unless: Num = 0) -> bool:
        f, goes_on = step.f, step.f.both(*step.after.tests) if step.after else 0
        return ask(step, f.both(goes_on, f.less(fall_of(step, count, game)[0], least), f.no(unless))) is False

    starts, takes, ends = (steps[phase] for phase in PHASES)
    return all(falls_by(step, 0) for step in (starts, ends, takes)) and (
        falls_by(starts, 1)
        or falls_by(ends, 1)
        or (falls_by(starts, 1, unless=starts.comes_next(TAKES)) and falls_by(takes, 1))
    )
