"""The answers to a seeded program's questions, which `engine/machine.py` gives on the Python back end."""

from rulekit.backends.wasm.runtime.primitives import generator, list_copy


def ask_below(question: int, number: int) -> int:
    return generator.below(number)


def ask_misjudges(question: int, seat: int) -> bool:
    return generator.misjudges(seat)


def ask_shuffle(question: int, cards: list[int]) -> bool:
    generator.shuffle(cards)
    return False


def ask_order(question: int, racers: list[int]) -> list[int]:
    order = list_copy(racers)
    generator.fastest_first(order)
    return order
