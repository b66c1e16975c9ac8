"""Puts what a check of another program found into words, and into JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from rulekit.base.quoting import command_line
from rulekit.logs.check import Findings, LogFailure
from rulekit.logs.parser import Line
from rulekit.logs.pending import Difference
from rulekit.model.game import Game
from rulekit.view.wording import counted, listed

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
                "games": failure.games,
                "suspect": failure.suspect,
            }
            for failure in findings.failures
        ],
        "unreached_rules": findings.unreached_rules,
        "unreported_state": findings.unreported_state,
    }


def findings_lines(game: Game, findings: Findings, *, seed: int | None = None) -> Iterator[str]:
    """There is a `seed` if a program was run."""
    subject = "the log" if seed is None else "the program"
    yield f"{game.title}: {subject} {'FAILS' if findings.failures else 'follows the rules'}."
    for number, failure in enumerate(findings.failures, 1):
        yield ""
        if failure.games and findings.wrong > 1:
            yield _cause_heading(number, failure)
        yield from _failure_lines(failure)
        later = findings.failures[number:]
        if failure.origin.environment and all(other.origin != failure.origin for other in later):
            settings = [f"{name}={command_line([value])}" for name, value in failure.origin.environment]
            yield f"  It was run with {' '.join(settings)}"
    yield ""
    yield _summary(findings) + ("" if seed is None else f" Seed {seed}.")
    if findings.games:
        yield f"Rules never reached: {listed(findings.unreached_rules) or 'none'}."
        yield f"State never reported: {listed(findings.unreported_state) or 'none'}."
    if not findings.failures:
        if unplayed := [str(players) for players in game.players if players not in findings.games]:
            yield f"Numbers of players never seen: {listed(unplayed)}."
        yield "Games that agree are evidence, not proof."


def _cause_heading(number: int, failure: LogFailure) -> str:
    suspect = f", probably at the rule `{failure.suspect}`" if failure.suspect else ""
    shortest = " The shortest:" if failure.games > 1 else ""
    return f"Cause {number} spoilt {counted(failure.games, 'game')}{suspect}.{shortest}"


def _summary(findings: Findings) -> str:
    if not findings.games:
        return "No game could be followed."
    counts = listed([str(players) for players in sorted(findings.games)])
    players = "1 player" if counts == "1" else f"{counts} players"
    games, turns = counted(findings.games.total(), "game"), counted(findings.turns, "turn")
    text = f"Followed {games} of {players}, {turns} in all."
    if findings.wrong:
        shown = [failure.games for failure in findings.failures if failure.games]
        text += f" {findings.wrong:,} went wrong"
        if rest := findings.wrong - sum(shown):
            text += f", {rest:,} of them from causes that are not shown."
        else:
            text += f", from {counted(len(shown), 'likely cause')}." if findings.wrong > 1 else "."
    return text + (f" The program gave up {findings.unfinished:,}." if findings.unfinished else "")


def _failure_lines(failure: LogFailure) -> Iterator[str]:
    name, line = failure.origin.name, failure.line
    place = f"line {line} of {name}" if failure.origin.environment else f"{name}:{line}"
    if failure.players is not None:
        turn = f"Turn {failure.turns}" if failure.turns else "The setup"
        yield f"{turn} of a game of {counted(failure.players, 'player')} is wrong ({place})."
    elif failure.law == "log":
        yield f"The log cannot be followed ({place})." if line else "The log is not enough."
    else:
        yield "The program did not run as it should."
    yield from (f"  {text}" for text in failure.problem.splitlines())
    if failure.differences:
        yield ""
        yield from _side_by_side(failure.differences[:_MOST_SHOWN])
    if failure.story:
        yield from ("", "  By the rules:", *(f"    {line}" for line in _last(failure.story)))
    if failure.lines:
        lines = [failure.before, *failure.lines] if failure.before else failure.lines
        yield from ("", "  In the log:", *(f"    {text}" for text in _around(lines, failure.line)))


def _around(lines: Sequence[Line], blamed: int) -> list[str]:
    """The line that is to blame is always among them."""
    index = next(index for index, line in enumerate(lines) if line.number == blamed)
    start = max(0, min(index - _MOST_SHOWN // 2, len(lines) - _MOST_SHOWN))
    shown = [f"{line.number}: {line}" for line in lines[start : start + _MOST_SHOWN]]
    return ["..."] * (start > 0) + shown + ["..."] * (start + _MOST_SHOWN < len(lines))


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
