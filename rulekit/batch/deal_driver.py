"""The driver that plays numbered deals inside a WebAssembly module. See `backends/wasm`."""

from rulekit.backends.wasm.runtime.games import FINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import generator, reset_state, scratch, state

# A game's ending has a bit for each winning seat, or is this.
NOT_FINISHED = -1
MOST_DEALS = 1_000


def play_deals(first: int, count: int) -> None:
    """A game that faults traps, and is not counted."""
    while scratch.games < count:
        generator.seek_game(first + scratch.games)
        reset_state()
        ending = play_game(scratch.turn_limit)
        winners = NOT_FINISHED
        if ending == FINISHED:
            winners = 0
            for seat in state.winners:
                winners |= 1 << seat
        scratch.endings[scratch.games] = winners
        scratch.games += 1
