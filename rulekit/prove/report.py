"""Puts the verdicts of `prove` into words, and into JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

from attrs import asdict

from rulekit.conform.report import failure_json, failure_lines, players_in_words
from rulekit.model.game import Game
from rulekit.prove.results import BROKEN, OPEN, LawVerdict, Proof

_WIDTH = 100
_TOLD_IN_FULL = 3


def heading(game: Game, players: Sequence[int]) -> str:
    return f"{game.title} ({game.id}), for {players_in_words(players)}"


def verdict_lines(verdicts: Iterable[LawVerdict]) -> Iterator[str]:
    """Laws that have the same reason share it."""
    alike: dict[tuple[str, str, tuple[str, ...]], list[LawVerdict]] = defaultdict(list)
    for found in verdicts:
        alike[found.verdict, found.reason, found.position].append(found)
    for (verdict, reason, position), laws in alike.items():
        yield ""
        yield from (f"  {verdict:<6}  {found.law}{' (waived)' * found.waived}" for found in laws)
        yield from wrap(
            reason, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4, break_on_hyphens=False
        )
        if position:
            yield "    The position:"
            yield from (f"      {fact}" for fact in position)


def closing_lines(proof: Proof, *, code: bool = False) -> Iterator[str]:
    """What follows the laws that are proved. The last line is the total."""
    for verdict in (OPEN, BROKEN):
        yield from verdict_lines(found for found in proof.laws if found.verdict == verdict)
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
