"""A driver that uses what the runtime offers to tools."""

from rulekit.backends.wasm.runtime.games import play_game, play_step
from rulekit.backends.wasm.runtime.primitives import generator, restore_state, save_state, scratch, state


def play_on_twice(steps: int, with_the_same_luck: bool) -> None:
    generator.seek_game(0)
    for _ in range(0, steps):
        play_step()
    save_state(1)
    for time in range(0, 2):
        restore_state(1)
        generator.seek_game(1 if with_the_same_luck else 1 + time)
        scratch.before[time] = state.turn
        play_game(2000)
        scratch.after[time] = state.turn


def divide(left: int, right: int) -> None:
    scratch.before[0] = left // right
    scratch.before[1] = left % right
    scratch.after[0] = left // 7 + left // 8
    scratch.after[1] = left % 7 * 8 + left % 8
