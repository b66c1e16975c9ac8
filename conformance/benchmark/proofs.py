"""Prints the table in docs/proof.md. Run `python -m conformance.benchmark.proofs FOLDER` on an idle machine.

It proves each rule file of the folder as `rulekit prove --time 45 --seed 1` does. Name some games after the
folder to run only those.
"""

import sys
from pathlib import Path
from time import monotonic

from rulekit import load, prove_laws
from rulekit.base.stack import collect_seldom

SECONDS, SEED = 45, 1


def main(folder: str, *names: str) -> None:
    collect_seldom()
    proved = laws = 0
    print("| game | proved | seconds | not proved |\n|---|---|---|---|")
    for path in sorted(Path(folder).glob("*.rules")):
        if names and path.stem not in names:
            continue
        began = monotonic()
        proof = prove_laws(load(path), seconds=SECONDS, seed=SEED)
        proved, laws = proved + len(proof.proved), laws + len(proof.laws)
        others = ", ".join(
            [*(f"`{law}`" for law in proof.open), *(f"`{law}` (broken)" for law in proof.broken)]
        )
        share = f"{len(proof.proved)} of {len(proof.laws)}"
        print(f"| `{path.stem}` | {share} | {monotonic() - began:.0f} | {others} |", flush=True)
    print(f"| all | {proved} of {laws} | | |")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(*sys.argv[1:])
