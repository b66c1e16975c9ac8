"""The driver that plays and counts batches of games inside a WebAssembly module. See `backends/wasm`."""

from rulekit.backends.wasm.runtime.games import FINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import generator, program, reset_state, scratch, state
from rulekit.batch.batches import TRIAL_GAMES, TRIAL_TURNS

# A game's row has its turns, or -1 if it is unfinished, a bit for each winner, and then what is measured.
FIRST_MEASURE = 2
# A number is summed as three digits in this base, so that no sum of MOST_GAMES outgrows a cell.
DIGIT_BITS = 20
DIGIT = 2**DIGIT_BITS - 1
MOST_GAMES = 1_000_000
# For each measure: the sum of each digit, and the sum of each of the five digits of its square.
DIGITS, SUMS_EACH = 3, 8


def play_trial() -> None:
    generator.seed_key = 0
    generator.seek_game(0)
    while scratch.games < TRIAL_GAMES and scratch.trial_turns < TRIAL_TURNS:
        reset_state()
        play_game(scratch.turn_limit)
        scratch.trial_turns += state.turn
        scratch.games += 1


def play_games(first: int, count: int) -> None:
    """A game that faults traps, and is not counted."""
    while scratch.games < count:
        generator.seek_game(first + scratch.games)
        play_into_row(0)
        count_row(0)
        scratch.games += 1


def play_into_row(row: int) -> None:
    reset_state()
    program.clear_hits()
    ending = play_game(scratch.turn_limit)
    scratch.rows[row] = -1
    if ending == FINISHED:
        scratch.rows[row] = state.turn
        winners = 0
        for seat in state.winners:
            winners |= 1 << seat
        scratch.rows[row + 1] = winners
        program.measure(row + FIRST_MEASURE)


def count_row(row: int) -> None:
    """`longest_game` and `first_unfinished` count from 1, so that 0 is no game."""
    turns = scratch.rows[row]
    if turns < 0:
        if scratch.first_unfinished == 0:
            scratch.first_unfinished = scratch.games + 1
        return
    scratch.lengths[turns] += 1
    if turns > scratch.most_turns or scratch.longest_game == 0:
        scratch.most_turns = turns
        scratch.longest_game = scratch.games + 1
    winners = scratch.rows[row + 1]
    is_shared = winners & (winners - 1) != 0
    scratch.shared_games += is_shared
    scratch.lost_games += winners == 0
    for seat in state.seats:
        scratch.wins[seat] += winners >> seat & 1
        scratch.shared[seat] += winners >> seat & is_shared
    for measure in range(0, scratch.row_length - FIRST_MEASURE):
        value = scratch.rows[row + FIRST_MEASURE + measure]
        sums = measure * SUMS_EACH
        if 0 <= value <= DIGIT:
            scratch.sums[sums] += value
            scratch.sums[sums + DIGITS] += value * value
        else:
            add_digits(sums, [value & DIGIT, value >> DIGIT_BITS & DIGIT, value >> 2 * DIGIT_BITS])


def add_digits(sums: int, digits: list[int]) -> None:
    for place in range(0, DIGITS):
        scratch.sums[sums + place] += digits[place]
        for other in range(0, DIGITS):
            scratch.sums[sums + DIGITS + place + other] += digits[place] * digits[other]
