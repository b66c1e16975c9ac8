"""Puts a suite's results into words, and into JSON."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from rulekit.conform.failures import law_as_declared
from rulekit.conform.referee import CONSERVED, GAME_ENDS, NO_FAULTS
from rulekit.conform.results import Conformance, Failure, Gap
from rulekit.diagnostics import excerpt
from rulekit.engine.wording import counted, listed
from rulekit.model.game import player_range
from rulekit.spans import Span

_LONGEST_STORY = 70
_TOLD_IN_FULL = 3
_TITLES_NAMED = 3


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _place(span: Span) -> str:
    return f"{span.file.name}:{span.line}"


def result_lines(result: Conformance) -> Iterator[str]:
    yield f"{result.game.title} ({result.game.id}): {'passed' if result.ok else 'FAILED'}"
    yield from _indented(_summary(result))
    for number, failure in enumerate(result.failures):
        yield ""
        yield from failure_lines(failure, brief=number >= _TOLD_IN_FULL)


def _summary(result: Conformance) -> Iterator[str]:
    players = player_range(result.players)
    scenarios = f" and {counted(result.scenarios, 'scenario')}" if result.scenarios else ""
    yield f"Played {counted(result.games, 'game')}{scenarios}, for {players}."
    kinds = [failure.kind for failure in result.failures]
    broken, wrong = len(kinds) - kinds.count("example"), kinds.count("example")
    held = len(result.laws) - broken - len(result.waived) - len(result.unmet)
    yield "Laws: " + _tally(
        held, "held", (broken, "broken"), (len(result.waived), "waived"), (len(result.unmet), "not met")
    )
    yield "Examples: " + _tally(
        len(result.examples), "right", (wrong, "wrong"), (len(result.changed), "changed")
    )
    for waived in result.waived:
        seen = "seen to fail" if waived.seen_to_fail else "not seen to fail"
        yield f'Waived, and {seen}: law {waived.law}. "{waived.reason}"'
    if result.changed:
        named = [f'"{title}"' for title in result.changed[:_TITLES_NAMED]]
        rest = [f"{len(result.changed) - len(named)} more"] if len(result.changed) > len(named) else []
        yield f"Changed by the variant, which is no failure: {listed(named + rest)}."
    for law in result.unmet:
        yield f'Warning: no game met law {law}. "{law_as_declared(result.game, law)[0]}"'
    yield from map(_gap_line, result.gaps)
    if not result.gaps:
        yield "Every rule and branch fired, and every law came up."


def _tally(count: int, word: str, *others: tuple[int, str]) -> str:
    return ", ".join([f"{count} {word}", *(f"{number} {what}" for number, what in others if number)]) + "."


def _gap_line(gap: Gap) -> str:
    what = {
        "rule": f"Never fired: rule {gap.owner}, `{gap.place.headline}`",
        "words": f"Words only, so never played: rule {gap.owner}",
        "then": f"Never taken: `{gap.place.headline}` in rule {gap.owner}",
        "else": f"Never taken: the `else` in rule {gap.owner}",
        "law": f"Never came up: law {gap.owner}, `{gap.place.headline}`",
    }[gap.kind]
    return f"{what} ({_place(gap.place)})" + (", except in an example." if gap.reached_by_example else ".")


def failure_lines(failure: Failure, *, brief: bool = False) -> list[str]:
    """`brief` leaves the story to the replay, if there is one."""
    place = f" ({_place(failure.place)})" if failure.place else ""
    if failure.kind == "example":
        head = f'Example "{failure.law}" does not come out as written{place}'
    else:
        head = f"Law {failure.law} is {'broken' if failure.kind == 'law' else 'never met'}{place}"
    paragraphs = [] if failure.kind == "example" else [[f'"{failure.sentence}"']]
    brief = brief and failure.replay is not None
    if not brief:
        told = [_story(failure), evidence_lines(failure.line, failure.values, failure.explanation)]
        paragraphs += reversed(told) if failure.law == GAME_ENDS else told
    ways_on = [f"To see it again: {replay_command(failure)}"] if failure.replay else []
    if failure.kind != "example" and failure.law not in (NO_FAULTS, CONSERVED):
        ways_on.append(f'If you mean it to be so, add the line: waive law {failure.law} "Your reason."')
    paragraphs.append(ways_on)
    lines = [head, *_indented(line for part in paragraphs if part for line in (*part, ""))][:-1]
    if failure.example and not brief:
        # Not indented, so that it can be pasted as it is.
        lines += [
            "  To keep it as a test, paste this into your rule file:",
            "",
            *failure.example.splitlines(),
        ]
    return lines


def replay_command(failure: Failure) -> str:
    return shlex.join(["rulekit", "replay", failure.replay.as_posix()]) if failure.replay else ""


def _story(failure: Failure) -> list[str]:
    story = list(failure.story)
    if len(story) > _LONGEST_STORY:
        cut = len(story) - _LONGEST_STORY
        cut = next((at for at in range(cut, len(story) - 10) if not story[at].startswith(" ")), cut)
        story[:cut] = [f"({counted(cut, 'earlier line')} left out)"]
    if failure.kind != "law":
        return story
    players = counted(failure.players, "player")
    if failure.law == GAME_ENDS:
        lead = "The turns in which it got stuck, and how it goes on"
    elif failure.turns:
        lead = f"This game of {players} breaks it in {counted(failure.turns, 'turn')}"
    else:
        lead = f"This game of {players} breaks it before the first turn"
    return [lead + (" (saved by an earlier run):" if failure.remembered else ":"), *_indented(story)]


def evidence_lines(
    line: Span | None, values: Sequence[tuple[str, str]], explanation: Sequence[str]
) -> list[str]:
    lines = list(explanation)
    if line:
        lines += [f"{'At' if explanation else 'Now this is not true, at'} {_place(line)}:", *excerpt(line)]
    return lines + _indented(f"{name} is {value}" for name, value in values)


def failure_json(result: Conformance, failure: Failure) -> dict[str, object]:
    return {
        "game": result.game.id,
        "law": failure.law,
        "turns": failure.turns,
        "kind": failure.kind,
        "sentence": failure.sentence,
        **place_json(failure.place or failure.line),
        "players": failure.players,
        "story": failure.story,
        "values": dict(failure.values),
        "explanation": failure.explanation,
        "example": failure.example or None,
        "replay": str(failure.replay) if failure.replay else None,
    }


def place_json(span: Span | None) -> dict[str, object]:
    return {"file": span.file.name if span else None, "line": span.line if span else None}


def result_json(result: Conformance) -> dict[str, object]:
    return {
        "game": result.game.id,
        "ok": result.ok,
        "games": result.games,
        "players": result.players,
        "laws": result.laws,
        "examples": result.examples,
        "changed": result.changed,
        "waived": [{"law": w.law, "reason": w.reason, "seen_to_fail": w.seen_to_fail} for w in result.waived],
        "never_reached": [
            {"kind": gap.kind, "name": gap.owner, **place_json(gap.place)} for gap in result.gaps
        ],
        "unmet": result.unmet,
    }
