"""Times `odds` beside Storm. Run `python -m conformance.benchmark.storm` on an idle machine.

Each side gets a process of its own, reads its file, builds every position and works out the same figures.
Name some games to run only those.
"""

import json
import subprocess
import sys
from math import isclose
from pathlib import Path
from time import process_time

MODELS = Path(__file__).with_name("models")
# The rule file, its settings and players, and how many seats Storm is asked about. The rest follows.
GAMES = {
    "pig": ("pig", {"goal": 200}, 2, 1),
    "chutes": ("chutes-and-ladders", {}, 3, 2),
    "high-card": (MODELS / "high-card.rules", {}, 2, 2),
}
# Storm stops at its default precision, which is 1e-6.
CLOSE_ENOUGH = 1e-5


def by_rulekit(name):
    from rulekit import load, odds

    reference, settings, players, seats = GAMES[name]
    began = process_time()
    found = odds(load(reference, settings=settings), players=players)
    return [*found.wins[:seats], found.turns], process_time() - began


def by_storm(name):
    import stormpy

    began = process_time()
    program = stormpy.parse_prism_program(str(MODELS / f"{name}.prism"))
    wins = (f"P=? [F winner={seat + 1}]" for seat in range(GAMES[name][-1]))
    questions = stormpy.parse_properties(";".join([*wins, "R=? [F winner>0]"]), program)
    model = stormpy.build_model(program, questions)
    results = (stormpy.model_checking(model, question, only_initial_states=True) for question in questions)
    return [float(result.get_value(model.initial_states[0])) for result in results], process_time() - began


SIDES = {"rulekit": by_rulekit, "storm": by_storm}


def compare(name):
    runs = (subprocess.check_output([sys.executable, "-m", __spec__.name, side, name]) for side in SIDES)
    (ours, seconds), (theirs, their_seconds) = (json.loads(run.splitlines()[-1]) for run in runs)
    agree = all(isclose(one, other, rel_tol=CLOSE_ENOUGH) for one, other in zip(ours, theirs, strict=True))
    verdict = "agree" if agree else f"DIFFER: {ours} and {theirs}"
    times = f"{seconds:.1f} s | {their_seconds:.1f} s | {their_seconds / seconds:.1f}"
    print(f"| {name} | {verdict} | {times} |", flush=True)
    return agree


if __name__ == "__main__":
    first, *others = sys.argv[1:] or GAMES
    if first in SIDES:
        print(json.dumps(SIDES[first](*others)))
    else:
        sys.exit(not all([*map(compare, [first, *others])]))
