"""Prints the odds in docs/speed.md. Run `python -m conformance.benchmark.odds` on an idle machine.

Each question gets a process of its own, so that its memory can be measured. Name some to run only those.
"""

import resource
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from time import process_time

from rulekit import load, odds
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.explore.explorer import Budget, Explorer
from rulekit.explore.stepper import Stepper

CHUTES_TURNS = Fraction(
    225837582538403273407117496273279920181931269186581786048583,
    5757472998140039232950575874628786131130999406013041613400,
)
FOUR_IN_A_ROW = (1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275)


def positions_by_turn(reference: str, players: int, turns: int) -> tuple[int, ...]:
    stepper = Stepper(lower(load(reference), Mode(explores=True)), players)
    return Explorer(stepper, Budget()).explore(turns).by_turn


def exactly(reference: str, figure: str, *, best: bool = False) -> object:
    return (odds(load(reference), players=1, best=best).fractions or {}).get(figure)


def first_seat_at_pig(*, best: bool) -> float | None:
    """To nine places, if both ends of the bound agree on them."""
    found = odds(load("pig"), players=2, best=best)
    low, high = (round(found.wins[0] + side * found.error, 9) for side in (-1, 1))
    return low if low == high else None


def long_pig_agrees(goal: int) -> bool:
    """Players who hold at 20 take no notice of each other, so one player's chances to finish say it all."""
    scores, first_wins = {0: 1.0}, 0.0
    while (going := sum(scores.values())) > 1e-15:
        banked = defaultdict(float)
        for score, chance in scores.items():
            totals = defaultdict(float, {0: chance})
            for total in range(min(20, goal - score)):
                banked[score] += (each := totals.pop(total, 0) / 6)
                for pips in range(2, 7):
                    totals[total + pips] += each
            for total, held in totals.items():
                banked[score + total] += held
        scores = {score: chance for score, chance in banked.items() if score < goal}
        first_wins += (going - sum(scores.values())) * going
    found = odds(load("pig", settings={"goal": goal}), players=2)
    return abs(found.wins[0] - first_wins) <= found.chance_error + 1e-12


QUESTIONS: dict[str, tuple[Callable[[], object], object]] = {
    "chutes": (lambda: exactly("chutes-and-ladders", "turns"), CHUTES_TURNS),
    "pig": (lambda: first_seat_at_pig(best=False), 0.534698326),
    "best-pig": (lambda: first_seat_at_pig(best=True), 0.530592725),
    "five-alike": (
        lambda: exactly(str(Path(__file__).with_name("five-alike.rules")), "score", best=True),
        Fraction(347897, 7558272),
    ),
    "long-pig": (lambda: long_pig_agrees(560), True),
    "four-in-a-row": (lambda: positions_by_turn("four-in-a-row", 2, len(FOUR_IN_A_ROW) - 1), FOUR_IN_A_ROW),
}


def answer(name: str) -> bool:
    work_out, expected = QUESTIONS[name]
    found = work_out()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    verdict = "agrees" if found == expected else f"DIFFERS: {found}"
    print(f"| {name} | {verdict} | {process_time():.1f} s | {megabytes:,.0f} MB |", flush=True)
    return found == expected


if __name__ == "__main__":
    names = sys.argv[1:] or [*QUESTIONS]
    if len(names) == 1:
        sys.exit(not answer(*names))
    sys.exit(max(subprocess.call([sys.executable, "-m", __spec__.name, name]) for name in names))
