"""Measures how the time to load a game grows with its size: python -m conformance.benchmark.loading"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from rulekit.loader.load import load

SIZES = (1, 10, 100)
RUNS = 3


def game_text(size):
    """For each unit of size: 100 different cards, 100 spaces, 20 rules, 5 laws and 5 examples."""
    count, lines = 100 * size, ['game "Large"', "players 2 to 4", "tokens coins = 1000"]
    lines += ["cards pack:", "  | value | steps |", *(f"  | {n} | {n % 6 + 1} |" for n in range(count))]
    lines += [f"track road 0 to {count - 1}:", "  | space | name | gift | slide: space |"]
    lines += [f"  | {n} | s{n} | {n} | {n // 2} |" for n in range(count)]
    lines.append("pile deck of pack\neach player has:\n  pawn on road\nevent {player} plays {card}")
    lines.append(
        'rule turn "Draw.":\n  when player takes a turn:\n'
        "    draw card from deck under deck\n    announce player plays card"
    )
    for n in range(0, count, 20):
        lines.append(f"""\
rule card_{n} "Walk.":
  when player plays card if card.value is {n}:
    move player.pawn by card.steps
rule high_{n} "Pay.":
  when player plays card if card.value > {n} and card.steps is 2:
    take 1 coin from player
rule space_{n} "Slide.":
  when player lands on s{n}:
    jump pawn to space.slide
rule gift_{n} "Find.":
  when player lands on space if space.gift >= {n}:
    give 1 coin to player
law law_{n} "Coins.":
  always all(p.coins >= 0 - {n} for p in players)
example "Card {n}" for card_{n}:
  given:
    stack deck with (value {n})
  when player takes a turn
  expect player.pawn is not s{n}""")
    return "\n".join(lines)


def seconds_to_load(path, size):
    """The best of several runs. Each has a text of its own, so that nothing is remembered between them."""
    times = []
    for run in range(RUNS):
        path.write_text(f"{game_text(size)}\n# {run}", encoding="utf-8")
        start = process_time()
        load(path)
        times.append(process_time() - start)
    return min(times)


def main():
    print(f"Python {sys.version.split()[0]}, CPU time, best of {RUNS}")
    print("  cards  spaces  rules  seconds  times the row above")
    with TemporaryDirectory() as folder:
        earlier = None
        for size in SIZES:
            seconds = seconds_to_load(Path(folder, "large.rules"), size)
            growth = f"{seconds / earlier:8.1f}" if earlier else ""
            print(f"{100 * size:7} {100 * size:7} {20 * size:6} {seconds:8.3f} {growth}")
            earlier = seconds


if __name__ == "__main__":
    main()
