"""A driver that uses what the runtime offers to tools."""

from rulekit.backends.wasm.runtime.games import play_game, play_step
from rulekit.backends.wasm.runtime.primitives import (
    hash_position,
    restore_generator,
    restore_state,
    save_generator,
    save_state,
    scratch,
    state,
)


def play_on_twice(steps: int, with_the_same_luck: bool) -> None:
    for _ in range(0, steps):
        play_step()
    save_state(1)
    save_generator(0)
    for time in range(0, 2):
        restore_state(1)
        if with_the_same_luck:
            restore_generator(0)
        position = hash_position()
        scratch.before[time] = position
        play_game(2000)
        position = hash_position()
        scratch.after[time] = position
        scratch.turns[time] = state.turn


def divide(left: int, right: int) -> None:
    scratch.before[0] = left // right
    scratch.before[1] = left % right
    scratch.after[0] = left // 7 + left // 8
    scratch.after[1] = left % 7 * 8 + left % 8
