"""Gets logs to check: from a file, or by running a program as often as it takes."""

import io
import json
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import count, islice
from pathlib import Path
from typing import Any

import chardet
from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.logs.check import Checker, Findings, LogFailure, Origin
from rulekit.logs.parser import FIRST_LINE, LINE_CHARACTERS
from rulekit.logs.process import Ran, run_program
from rulekit.logs.values import shortened
from rulekit.logs.writer import written_settings
from rulekit.model.game import Game
from rulekit.view.wording import counted

GAMES_PER_RUN = 100
# Seeds fit a signed 32-bit number, which every language has.
_SEEDS = 2**31
# A program that was stopped fails anyway. The start of its log may still show why.
_LINES_READ_IF_STOPPED = 10_000
_LINES_QUOTED = 10
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")

# Is called with the games checked so far.
Progress = Callable[[int], object]


def check_file(game: Game, path: Path, *, games: int | None = None, players: int | None = None) -> Findings:
    """Raises InputError if the file is no log of this game at all."""
    checker, origin = Checker(game), Origin(str(path))
    try:
        with path.open("rb") as file:
            for _ in islice(checker.check(_text_lines(file), origin, players=players), games):
                pass
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not checker.games:
        if not checker.troubles:
            raise InputError(f"{path} is empty. A log begins like this: {FIRST_LINE}")
        raise InputError(f"{path}:{checker.troubles[0].line}: {checker.troubles[0].problem}")
    return _concluded(checker, origin)


def check_program(
    game: Game,
    command: str,
    *,
    games: int,
    seed: int,
    seconds: float,
    players: int | None = None,
    progress: Progress = lambda _: None,
) -> Findings:
    """Shares the games among the player counts. A program that plays too few is run again."""
    checker, seeds, heard = Checker(game), count(seed), set()
    counts = [players] if players else game.players[:games]
    for number, asked in enumerate(counts):
        goal = checker.games.total() + len(range(number, games, len(counts)))
        while (wanted := goal - checker.games.total()) > 0:
            environment = {
                "RULEKIT_PLAYERS": str(asked),
                "RULEKIT_GAMES": str(min(wanted, GAMES_PER_RUN)),
                "RULEKIT_SEED": str(next(seeds) % _SEEDS),
                "RULEKIT_SETTINGS": json.dumps(written_settings(game, checker.values)),
            }
            ran = run_program(command, environment, seconds)
            digest = sha256(ran.output).digest()
            if digest in heard and not ran.code:
                break
            heard.add(digest)
            origin = Origin("the output", tuple(environment.items()))
            _check_run(checker, ran, origin, players, progress)
            if problem := _trouble(ran):
                if ran.never_started:
                    raise InputError(f"Cannot run `{shortened(command)}`.{_last_words(ran.errors)}")
                checker.troubles.append(LogFailure("program", problem, origin))
            if checker.troubles:
                return checker.findings()
    return _concluded(checker, Origin("the output"))


def _check_run(checker: Checker, ran: Ran, origin: Origin, players: int | None, progress: Progress) -> None:
    cut_short = bool(ran.stopped or ran.code)
    # A program that is cut short may leave half a line.
    output = ran.output[: ran.output.rfind(b"\n") + 1] if cut_short else ran.output
    file = io.BufferedReader(io.BytesIO(output))
    texts = islice(_text_lines(file), _LINES_READ_IF_STOPPED if ran.stopped else None)
    for _ in checker.check(texts, origin, players=players, cut_short=cut_short):
        progress(checker.games.total())


def _text_lines(file: "io.BufferedReader[Any]") -> Iterator[str]:
    # A log is read as it comes, and its start tells only which Unicode it is. PowerShell writes UTF-16.
    found = chardet.detect(file.peek(), include_encodings=_UNICODE, no_match_encoding="utf-8")
    with io.TextIOWrapper(file, found["encoding"] or "utf-8", errors="replace") as text:
        while line := text.readline(LINE_CHARACTERS + 1):
            yield line


def _trouble(ran: Ran) -> str:
    lines = ran.output.count(b"\n")
    printed = f"It had printed {counted(lines, 'line')}." if ran.output else "It had printed nothing."
    if last := ran.output[-LINE_CHARACTERS:].strip().rpartition(b"\n")[2]:
        printed += f" The last: {shortened(last.decode(errors='replace'))}"
    if ran.stopped:
        problem = f"The program {ran.stopped}, and was stopped.\n"
        problem += "It should play RULEKIT_GAMES games and end. If it is only slow, raise `--timeout`."
    elif ran.code:
        problem = f"The program crashed, with {_ending(ran.code)}."
    elif not ran.output.strip():
        problem = f"The program printed nothing. Its log goes to standard output, and begins: {FIRST_LINE}"
        return problem + _last_words(ran.errors)
    else:
        return ""
    return f"{problem}\n{printed}{_last_words(ran.errors)}"


def _ending(code: int) -> str:
    with suppress(ValueError):
        return f"the signal {signal.Signals(-code).name}"
    return f"exit code {code}"


def _last_words(errors: bytes) -> str:
    lines = [shortened(line) for line in errors.decode(errors="replace").splitlines() if line.strip()]
    # Some languages put the message above the stack, and some below.
    if len(lines) > 2 * _LINES_QUOTED:
        lines[_LINES_QUOTED:-_LINES_QUOTED] = ["..."]
    return "\n  ".join(["\nOn standard error it said:", *lines]) if lines else ""


def _concluded(checker: Checker, origin: Origin) -> Findings:
    findings = checker.findings()
    if findings.complete or findings.failures:
        return findings
    problem = "No game was played to its end, so there is nothing to pass."
    return evolve(findings, failures=(LogFailure("log", problem, origin),))
