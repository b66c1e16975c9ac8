"""Visits every position, turn by turn, and writes a row for each position and each step for the host.

The keys are their own queue: one cursor goes over those between turns, and another over the rest.
"""

from rulekit.backends.wasm.runtime.primitives import program, scratch
from rulekit.base import limits
from rulekit.explore.driver.frames import DONE, FAULTED, GOING, HEAD, POINT, SUBJECT
from rulekit.explore.driver.keys import (
    ENDS,
    NUMBER_SHIFT,
    PICKS,
    PLACE,
    REVEALS,
    after_key,
    find,
    hash_of_staged,
    pack,
)
from rulekit.explore.driver.steps import FAULT_POINT, load, prepare, run

MOST_ROWS, MOST_STEPS, MOST_STAGED, MOST_STAGED_WORDS = 2**15, 2**17, 32, 2**10
# The cells of a position's row. The cells that the host observes follow.
ROW_KEY, ROW_NUMBER, ROW_POINT, ROW_DEGREE, ROW_SUBJECT, ROW_TURN, ROW_SETTLED, ROW = range(8)
# A step's cost has the work of the rules, over that of the laws, over whether anything was emitted.
WORK_BITS = 28


def begin() -> None:
    """The run before the first position is a step too."""
    prepare()
    scratch.end_place = 1
    scratch.turn_cursor = scratch.keys_end
    scratch.turn_end = scratch.keys_end
    scratch.cursor = scratch.keys_end


def visit(until: int) -> None:
    """Goes on up to that effort, or until the rows are full."""
    scratch.row_count = 0
    scratch.step_count = 0
    scratch.report_count = 0
    scratch.left = limits.WORK_PER_TURN
    load(scratch.current)
    while scratch.status == GOING and scratch.effort < until and scratch.step_count < MOST_STEPS:
        if scratch.next_place < scratch.end_place:
            take_step()
        elif scratch.row_count < MOST_ROWS:
            visit_next()
        else:
            break
    look_up()


def take_step() -> None:
    place = scratch.next_place
    scratch.place = place
    scratch.noted_step = scratch.steps + 1
    run()
    scratch.noted_step = 0
    if scratch.cells[POINT] == FAULT_POINT and scratch.stops_at_fault:
        scratch.status = FAULTED
    times = 1
    if scratch.kinds[scratch.kept[POINT]] == REVEALS:
        times = scratch.stands_for[scratch.candidates[place]]
    scratch.next_place += times
    if scratch.merges:
        scratch.times[scratch.step_count] = times
        times = 1
    cost = (scratch.rule_work << WORK_BITS | scratch.law_work) << 1 | scratch.told
    for step in range(scratch.step_count, scratch.step_count + times):
        scratch.costs[step] = cost
    scratch.step_count += times
    scratch.steps += times
    end = pack(scratch.staged_end)
    hashed = hash_of_staged(scratch.staged_end)
    scratch.hashes[scratch.staged_count] = hashed
    scratch.staged_steps[scratch.staged_count + 1] = scratch.step_count
    scratch.staged_steps[0] = (
        scratch.staged_steps[0] if scratch.staged_count > 0 else scratch.step_count - times
    )
    scratch.staged_count += 1
    scratch.staged_end = end
    if scratch.staged_count == MOST_STAGED or end > MOST_STAGED_WORDS:
        look_up()


def look_up() -> None:
    """Finds the targets of the staged steps. Most of that is waiting for memory, so it first asks for all."""
    touched = 0
    for at in range(0, scratch.staged_count):
        touched ^= scratch.keys[scratch.table[scratch.hashes[at] & scratch.table_mask] & PLACE]
    scratch.touched = touched
    header = 0
    for at in range(0, scratch.staged_count):
        place = find(header, scratch.hashes[at])
        for step in range(scratch.staged_steps[at], scratch.staged_steps[at + 1]):
            scratch.targets[step] = scratch.keys[place] >> NUMBER_SHIFT
        header += 1 + (scratch.staged[header] >> 1)
    scratch.staged_count = 0
    scratch.staged_end = 0


def next_key() -> int:
    """Its place, or 0 if all have been visited."""
    while scratch.status == GOING:
        if scratch.turn_cursor < scratch.turn_end:
            place: int = scratch.turn_cursor
            following = after_key(place)
            scratch.turn_cursor = following
            if scratch.keys[place] & 1 == 1:
                return place
        elif scratch.cursor < scratch.keys_end:
            within: int = scratch.cursor
            following = after_key(within)
            scratch.cursor = following
            if scratch.keys[within] & 1 == 0:
                return within
        elif scratch.staged_count > 0:
            look_up()
        elif scratch.waiting > 0:
            scratch.waiting = 0
            scratch.turn += 1
            scratch.turn_end = scratch.keys_end
        else:
            scratch.status = DONE
    return 0


def visit_next() -> None:
    place = next_key()
    if place == 0:
        return
    scratch.current = place
    load(place)
    scratch.next_place = 0
    scratch.end_place = scratch.count if scratch.turn <= scratch.last_turn else 0
    kind = scratch.kinds[scratch.kept[POINT]]
    if kind == PICKS and scratch.settles and scratch.end_place > 1:
        look_for_a_win()
    if kind == ENDS:
        for at in range(0, scratch.reports_each):
            scratch.reports[scratch.report_count + at] = scratch.kept[HEAD + at]
        scratch.report_count += scratch.reports_each
    row = scratch.row_count * scratch.row_length
    scratch.row_count += 1
    scratch.rows[row + ROW_KEY] = place
    scratch.rows[row + ROW_NUMBER] = scratch.keys[place] >> NUMBER_SHIFT
    scratch.rows[row + ROW_POINT] = scratch.kept[POINT]
    degree = scratch.end_place - scratch.next_place
    if kind == REVEALS and scratch.merges:
        for answer in range(1, degree):
            degree -= scratch.candidates[answer] == scratch.candidates[answer - 1]
    scratch.rows[row + ROW_DEGREE] = degree
    scratch.rows[row + ROW_SUBJECT] = scratch.kept[SUBJECT]
    scratch.rows[row + ROW_TURN] = scratch.turn
    scratch.rows[row + ROW_SETTLED] = 0 < scratch.end_place - scratch.next_place < scratch.count
    program.observe(row + ROW)


def look_for_a_win() -> None:
    """No answer beats a win on the spot. So a game in which one may always dare more stays finite."""
    for place in range(0, scratch.count):
        scratch.place = place
        run()
        is_over = scratch.kinds[scratch.cells[POINT]] == ENDS
        if is_over and scratch.cells[SUBJECT] == 1 << scratch.kept[SUBJECT]:
            scratch.next_place = place
            scratch.end_place = place + 1
            return
        if scratch.effort > scratch.most_effort:
            return
