"""Puts what a check of another program found into words, and into JSON."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from rulekit.conform.outside.checking import Failure, Findings
from rulekit.conform.outside.lines import Line
from rulekit.conform.outside.pending import Difference
from rulekit.engine.wording import counted, listed
from rulekit.model.game import Game

_MOST_SHOWN = 30
_WIDEST_COLUMN = 40


def findings_json(game: Game, findings: Findings, seed: int) -> dict[str, Any]:
    return {
        "ok": not findings.failures,
        "seed": seed,
        "game": game.id,
        "games": findings.games.total(),
        "wrong": findings.wrong,
        "unfinished": findings.unfinished,
        "failures": [
            {
                "game": game.id,
                "law": failure.law,
                "turns": failure.turns,
                "players": failure.players,
                "line": failure.line or None,
                "message": failure.problem,
                "differences": [asdict(difference) for difference in failure.differences],
                "rules": failure.rules,
                "story": failure.story,
            }
            for failure in findings.failures
        ],
        "unreached_rules": findings.unreached_rules,
        "unreported_state": findings.unreported_state,
    }


def findings_lines(game: Game, findings: Findings, *, command: str = "", seed: int = 0) -> Iterator[str]:
    """`command` and `seed` are those of the program, if one was run."""
    subject = "the program" if command else "the log"
    yield f"{game.title}: {subject} {'FAILS' if findings.failures else 'follows the rules'}."
    for failure in findings.failures:
        yield ""
        yield from _failure_lines(failure)
        if failure.origin.environment:
            settings = [f"{name}={shlex.quote(value)}" for name, value in failure.origin.environment]
            yield f"  That run was: {' '.join(settings)} {command}"
    yield ""
    yield _summary(findings) + (f" Seed {seed}." if command else "")
    if findings.games:
        yield f"Rules never reached: {listed(findings.unreached_rules) or 'none'}."
        yield f"State never reported: {listed(findings.unreported_state) or 'none'}."
    if not findings.failures:
        yield "Games that agree are evidence, not proof."


def _summary(findings: Findings) -> str:
    if not findings.games:
        return "No game could be followed."
    counts = listed([str(players) for players in sorted(findings.games)])
    players = "1 player" if counts == "1" else f"{counts} players"
    games, turns = counted(findings.games.total(), "game"), counted(findings.turns, "turn")
    text = f"Followed {games} of {players}, {turns} in all."
    if findings.wrong:
        text += f" {findings.wrong:,} went wrong" + (
            "; the shortest is shown." if findings.wrong > 1 else "."
        )
    return text + (f" The program gave up {findings.unfinished:,}." if findings.unfinished else "")


def _failure_lines(failure: Failure) -> Iterator[str]:
    place = f"{failure.origin.name}, line {failure.line}" if failure.origin.environment else ""
    place = (place or f"{failure.origin.name}:{failure.line}") if failure.line else ""
    if failure.players is not None:
        turn = f"Turn {failure.turns}" if failure.turns else "The setup"
        yield f"{turn} of a game of {counted(failure.players, 'player')} is wrong ({place})."
    elif place:
        yield f"The log cannot be followed ({place})."
    yield from (f"  {line}" for line in failure.problem.splitlines())
    if failure.differences:
        yield ""
        yield from _side_by_side(failure.differences[:_MOST_SHOWN])
    if failure.story:
        yield from ("", "  By the rules:", *(f"    {line}" for line in _last(failure.story)))
    if failure.lines:
        lines = [failure.before, *failure.lines] if failure.before else failure.lines
        yield from ("", "  In the log:", *(f"    {line}" for line in _last(list(map(_numbered, lines)))), "")


def _numbered(line: Line) -> str:
    return f"{line.number}: {line}"


def _last(lines: Sequence[str]) -> Sequence[str]:
    return ["...", *lines[-_MOST_SHOWN:]] if len(lines) > _MOST_SHOWN else lines


def _side_by_side(differences: Sequence[Difference]) -> Iterator[str]:
    """What is too wide for a table goes below it, one value above the other."""
    narrow = [found for found in differences if len(found.expected) <= _WIDEST_COLUMN]
    rows = [Difference("", "expected", "reported"), *narrow] if narrow else []
    for row in rows:
        subject = row.subject.ljust(max(len(other.subject) for other in rows))
        expected = row.expected.ljust(max(len(other.expected) for other in rows))
        yield f"    {subject}  {expected}  {row.reported}"
    for found in differences:
        if len(found.expected) > _WIDEST_COLUMN:
            yield f"    {found.subject}"
            yield from (f"      expected  {found.expected}", f"      reported  {found.reported}")
