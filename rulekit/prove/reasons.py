"""Says in plain words how a law was proved, or why it was not."""

from collections.abc import Sequence

from rulekit.backends.smt.piles import PILES
from rulekit.backends.smt.steps import Counterexample
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS
from rulekit.core.program import Program
from rulekit.core.state import ENDS, SETUP, STARTS, TAKES, TOKENS, Array, variable_array
from rulekit.engine.machine import Machine
from rulekit.model.game import Game
from rulekit.model.rule_analysis import read_by_law
from rulekit.model.types import CARD, PAWN, PILE, PLAYER, SPACE
from rulekit.prove.endings import EndProof
from rulekit.prove.exhaustive import Visit
from rulekit.prove.guesses import Count
from rulekit.prove.induction import Induction
from rulekit.prove.invariants import Doubt
from rulekit.view.build import Onlooker, view_of
from rulekit.view.facts import position_facts
from rulekit.view.wording import Wording, capitalised, counted

_STEPS = {SETUP: "the setup", STARTS: "the start of a turn", TAKES: "a go", ENDS: "the end of a turn"}


def by_visit(law: str, visits: Sequence[Visit]) -> str:
    positions = sum(visit.positions for visit in visits)
    everywhere = f"every position that a game can come to ({positions:,} in all)"
    if law == GAME_ENDS and any(visit.has_circles for visit in visits):
        return (
            f"The game can still end from {everywhere}. "
            "Only one that stays among positions that lead back to each other can reach the turn limit, "
            "and none was found that does."
        )
    if law == GAME_ENDS:
        return f"The game ends within its turn limit from {everywhere}."
    return f"It holds in {everywhere}."


def by_induction(game: Game, law: str, results: Sequence[Induction]) -> str:
    if law == GAME_ENDS:
        how = " ".join(dict.fromkeys(_ending(game, result.ending) for result in results if result.ending))
    elif law == NO_FAULTS:
        how = "Neither the setup nor any step of a turn can ask for the impossible."
    else:
        how = "It holds at the start, and no step of a turn can break it."
    if goes := [found.most_goes for found in results if found.most_goes and law in found.short_turns_only]:
        how += (
            " The right rolls or cards end any turn. This leaves aside a turn that misses them for "
            f"{_rounded_down(min(goes)):,} goes, and so may run into the limit on work."
        )
    return how


def _ending(game: Game, ending: EndProof) -> str:
    if ending.has_circles:
        return (
            "From every position, the right rolls and choices bring a player nearer the end. "
            "Only play among positions that lead back to each other can reach the turn limit, "
            "and no game was found that does."
        )
    if ending.count:
        return f"In every turn {_count(game, ending.count)}, and that cannot go on for ever."
    return "No turn can begin once the turn limit is reached, as the game is over by then."


def _rounded_down(number: int) -> int:
    digits = str(number)
    return int(digits[0].ljust(len(digits), "0"))


def _count(game: Game, count: Count) -> str:
    if count.array == PILES:
        name = game.parts.piles[count.cells[0]].name
        what = f"the number of cards in {'each ' * (len(count.cells) > 1)}`{name}`"
    elif count.array.startswith(TOKENS):
        what = f"a count of `{count.array.removeprefix(TOKENS)}`"
    else:
        what = f"`{count.array.rpartition('.')[2]}`"
    return f"{what}{', taken together,' * (len(count.cells) > 1)} {'falls' if count.sign > 0 else 'rises'}"


def doubted(doubt: Doubt, players: int) -> str:
    lead = f"With {counted(players, 'player')}, "
    if not doubt.example:
        return f"{lead}{doubt.reason}."
    harm = f"fault in {doubt.site} ({doubt.site.span})" if doubt.site else "break it"
    rough = "" if doubt.exact else " The solver followed a loop or a chain of events only roughly."
    if doubt.phase == SETUP:
        return f"{lead}the setup might {harm}, but no game was found that does.{rough}"
    return (
        f"{lead}{_STEPS[doubt.phase]} might {harm} from a position that could not be ruled out, "
        f"but no game was found that does. "
        f"If no game can come to it, an `always` law that excludes it would help.{rough}"
    )


def position_lines(program: Program, players: int, example: Counterexample, law: str) -> tuple[str, ...]:
    machine = Machine(program, players)
    state = machine.state
    for name, values in example.items():
        array = program.arrays[name]
        if name == PILES:
            for pile, size in zip(state.piles, values, strict=True):
                pile[:] = [0] * (size or 0)
        elif not array.type.item and array.holder != CARD:
            state.arrays[name][:] = [
                value if _can_hold(program.game, players, array, value) else usual
                for value, usual in zip(values, state.arrays[name], strict=True)
            ]
    # Which cards they are is not told, so any will do, as cards that nobody has seen and that bear nothing.
    state.unseen[:] = [1] * len(state.unseen)
    seat = state.next if state.phase == STARTS else state.current
    turn = capitalised(f"it is the turn of {Wording.of(machine).player(seat)}.")
    view = view_of(machine, Onlooker.ALL)
    return turn, *position_facts(Wording.of(machine), view, read_by_law(program.game, law))


def _can_hold(game: Game, players: int, array: Array, value: int | None) -> bool:
    """The solver may not know even so much of a cell, where it followed a step only roughly."""
    parts = game.parts
    if value is None:
        return any(variable_array(found) == array.name and not found.tokens for found in parts.variables)
    if value not in array.bounds:
        return False
    if array.type == SPACE:
        return value in parts.spaces
    if array.type == PAWN:
        return (parts.pawns[value].owner or 0) < players
    if array.type == PILE:
        return parts.piles[value].holder != PLAYER or parts.piles[value].owner < players
    return array.type != PLAYER or value < players
