"""Puts the verdicts of `prove` into words, and into JSON."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import wrap

from attrs import asdict

from rulekit.conform.report import failure_json, failure_lines, players_in_words
from rulekit.prove.results import BROKEN, OPEN, PROVED, LawVerdict, Proof

_WIDTH = 100
_TOLD_IN_FULL = 3


def proof_lines(proof: Proof, *, code: bool = False) -> Iterator[str]:
    yield f"{proof.game.title} ({proof.game.id}), for {players_in_words(proof.players)}"
    for verdict in (PROVED, OPEN, BROKEN):
        alike: dict[tuple[str, tuple[str, ...]], list[LawVerdict]] = defaultdict(list)
        for found in proof.laws:
            if found.verdict == verdict:
                alike[found.reason, found.position].append(found)
        for (reason, position), laws in alike.items():
            yield ""
            yield from (f"  {verdict:<6}  {found.law}{' (waived)' * found.waived}" for found in laws)
            yield from wrap(
                reason, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4, break_on_hyphens=False
            )
            if position:
                yield "    The position:"
                yield from (f"      {fact}" for fact in position)
    for number, failure in enumerate(proof.failures):
        yield ""
        yield from failure_lines(failure, brief=number >= _TOLD_IN_FULL, code=code)
    others = [(len(proof.open), OPEN), (len(proof.broken), BROKEN)]
    rest = "".join(f", {count} {verdict}" for count, verdict in others if count)
    yield ""
    yield f"{len(proof.proved)} of {len(proof.laws)} laws proved{rest}." + f" Seed {proof.seed}." * bool(rest)


def proof_json(proof: Proof) -> dict[str, object]:
    return {
        "ok": proof.ok,
        "game": proof.game.id,
        "seed": proof.seed,
        "players": proof.players,
        "failures": [failure_json(proof.game, failure) for failure in proof.failures],
        "laws": [asdict(found) for found in proof.laws],
    }
