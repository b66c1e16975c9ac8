"""Goes from the position in `kept` to the next."""

from rulekit.backends.wasm.runtime.primitives import program, scratch, state
from rulekit.base import limits
from rulekit.core.prelude.primitives import RaisedFault
from rulekit.explore.driver.cards import find_candidates
from rulekit.explore.driver.frames import COUNT, GOING, HEAD, POINT, SUBJECT, pop_point
from rulekit.explore.driver.keys import FACTOR, HASH, REVEALS, add_key, hash_of_staged, pack, unpack

# The one position to which every fault leads has this point.
FAULT_POINT = 0
# Effort is about 25 nanoseconds in WebAssembly, but is counted, so that every machine stops at one place.
EFFORT_OF_A_STEP, CELLS_AN_EFFORT, WORK_AN_EFFORT = 3, 8, 25
ALL_WORK = 2 * limits.WORK_PER_TURN
MOST_SAMPLED = 2**16


def prepare() -> None:
    """Makes the game before its setup the key at place 0."""
    program.save_start()
    pack(0)
    add_key(0)


def load(place: int) -> None:
    unpack(place)
    count_answers()


def go_on() -> None:
    """Makes the position that was reached the one to go from."""
    for at in range(0, scratch.top):
        scratch.kept[at] = scratch.cells[at]
    scratch.kept_count = scratch.top
    count_answers()


def count_answers() -> None:
    count = scratch.kept[COUNT]
    if scratch.kinds[scratch.kept[POINT]] == REVEALS:
        program.restore_arrays()
        count = find_candidates(scratch.kept[SUBJECT])
    scratch.count = count


def restore() -> None:
    program.restore_arrays()


def resume() -> None:
    """By the answer at `place`, with so much work `left`: what was spent is no part of a position."""
    program.restore_arrays()
    state.work = scratch.left
    state.law_work = limits.WORK_PER_TURN
    scratch.top = 0
    scratch.told = 0
    scratch.shared_count = 0
    scratch.runs += 1
    scratch.unread = scratch.kept_count
    point = pop_point()
    program.whole_game(point)


def run() -> None:
    """It has no parameter, so that the lists of a step are sure to be freed."""
    try:
        resume()
    except RaisedFault:
        scratch.cells[POINT] = FAULT_POINT
        scratch.cells[COUNT] = 0
        scratch.cells[SUBJECT] = 0
        scratch.top = HEAD
    rule_work = min(max(0, scratch.left - state.work), ALL_WORK)
    scratch.rule_work = rule_work
    scratch.work_left = state.work
    scratch.law_work = min(limits.WORK_PER_TURN - state.law_work, ALL_WORK)
    scratch.effort += (
        EFFORT_OF_A_STEP + scratch.top // CELLS_AN_EFFORT + (rule_work + scratch.law_work) // WORK_AN_EFFORT
    )


def note(mark: int) -> None:
    """Keeps the first step that emits each thing, counted from 1."""
    scratch.told = 1
    if scratch.first_steps[mark] == 0:
        scratch.first_steps[mark] = scratch.noted_step


def sample(until: int, most_each: int) -> int:
    """Plays games at random up to that effort, and gives how many hashes it has put into `sampled`.

    They are of the later half of each game, as openings are alike. The last position is left in `kept`.
    """
    count = 0
    scratch.left = limits.WORK_PER_TURN
    while scratch.effort < until and 2 * count < MOST_SAMPLED and scratch.status == GOING:
        first = count
        last_effort = scratch.effort + most_each
        load(0)
        while scratch.effort < last_effort and count < MOST_SAMPLED and scratch.status == GOING:
            scratch.luck = scratch.luck * FACTOR + 1 & HASH
            scratch.place = (scratch.luck >> 31) % scratch.count
            run()
            pack(0)
            hashed = hash_of_staged(0)
            scratch.sampled[count] = hashed
            count += 1
            scratch.is_cut_short = scratch.cells[COUNT] > 0 and scratch.status == GOING
            if not scratch.is_cut_short:
                break
            go_on()
        half = (count - first) // 2
        count -= half
        for at in range(first, count):
            scratch.sampled[at] = scratch.sampled[at + half]
    return count
