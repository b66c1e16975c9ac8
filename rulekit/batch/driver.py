"""The driver that plays and counts numbered games inside a WebAssembly module. See `backends/wasm`."""

from rulekit.backends.wasm.runtime.games import FAULTED, FINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import generator, program, reset_state, scratch, state, trap
from rulekit.base import limits
from rulekit.batch.tallies import NOT_FINISHED
from rulekit.core.option_log import ENDED
from rulekit.core.prelude.primitives import RaisedFault

# A number is summed as three digits in this base, so that no sum of MOST_GAMES outgrows a cell.
DIGIT_BITS = 20
DIGIT = 2**DIGIT_BITS - 1
MOST_GAMES = 1_000_000
# The endings of so many games are kept.
MOST_DEALS = 1_024
# For each measure: the sum of each digit, and the sum of each of the five digits of its square.
DIGITS, SUMS_EACH = 3, 8


def play_games(first: int, count: int) -> None:
    """A game that faults traps, and is not counted. Nor is one that fills the log of options."""
    while scratch.games < count:
        generator.seek_game(first + scratch.games)
        reset_state()
        program.clear_hits()
        scratch.logged = scratch.log_kept
        ending = play_game(scratch.turn_limit)
        if scratch.logged > scratch.log_room:
            return
        winners = NOT_FINISHED
        if ending == FAULTED:
            trap()
        if ending == FINISHED:
            try:
                program.measure()
            except RaisedFault:
                trap()
            winners = count_game()
            if scratch.logged > scratch.log_kept:
                on_option(ENDED * limits.PLAYERS, winners)
                scratch.log_kept = scratch.logged
        elif scratch.first_unfinished == 0:
            scratch.first_unfinished = scratch.games + 1
        scratch.endings[scratch.games % MOST_DEALS] = winners
        scratch.games += 1


def on_option(code: int, value: int) -> None:
    """The log has room for one entry past `log_room`, which ends a game."""
    if scratch.logged <= scratch.log_room:
        scratch.log[scratch.logged] = code
        scratch.log[scratch.logged + 1] = value
    scratch.logged += 2


def count_game() -> int:
    """Gives its ending. `longest_game` and `first_unfinished` count from 1, so that 0 is no game."""
    scratch.lengths[state.turn] += 1
    if state.turn > scratch.most_turns or scratch.longest_game == 0:
        scratch.most_turns = state.turn
        scratch.longest_game = scratch.games + 1
    winners = 0
    for seat in state.winners:
        winners |= 1 << seat
    if scratch.ending_counts[winners] == 0:
        scratch.endings_seen[scratch.seen_count] = winners
        scratch.seen_count += 1
    scratch.ending_counts[winners] += 1
    for measure in range(0, scratch.measure_count):
        value = scratch.measured[measure]
        sums = measure * SUMS_EACH
        if 0 <= value <= DIGIT:
            scratch.sums[sums] += value
            scratch.sums[sums + DIGITS] += value * value
        else:
            add_digits(sums, [value & DIGIT, value >> DIGIT_BITS & DIGIT, value >> 2 * DIGIT_BITS])
    return winners


def add_digits(sums: int, digits: list[int]) -> None:
    for place in range(0, DIGITS):
        scratch.sums[sums + place] += digits[place]
        for other in range(0, DIGITS):
            scratch.sums[sums + DIGITS + place + other] += digits[place] * digits[other]
