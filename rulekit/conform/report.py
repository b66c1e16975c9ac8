"""Puts a suite's results into words, and into JSON."""

from collections.abc import Iterable, Iterator, Sequence

from rulekit.base.diagnostics import excerpt
from rulekit.base.quoting import command_line
from rulekit.base.spans import Span
from rulekit.conform.failures import law_as_declared
from rulekit.conform.referee import CONSERVED, NO_FAULTS
from rulekit.conform.results import CausingLine, Change, Conformance, Failure, Gap, Repair
from rulekit.loader import library
from rulekit.model.game import Game, player_range
from rulekit.view.english.failures import Values, case_in_words, owner_in_words
from rulekit.view.wording import capitalised, counted, listed

_LONGEST_STORY = 70
_TOLD_IN_FULL = 3
_LONGEST_TURN = 30
_CUT_TURN = 10
_GAP_HEADS = {
    "rule": "Never fired",
    "words": "Words only, so never played",
    "then": "Never taken",
    "else": "Never taken",
    "true": "Never true",
    "false": "Never false",
    "law": "Never came up",
}


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _place(span: Span) -> str:
    return f"{span.file.name}:{span.line}"


def _passed(results: Sequence[Conformance]) -> str:
    """With all that keeps it from being a clean pass."""
    counts = [
        (sum(len(result.unmet) for result in results), "law", "not met"),
        (sum(len(result.untried) for result in results), "law", "that never came up"),
        (sum(result.to_look_at for result in results), "change", "to look at"),
    ]
    doubts = [f"{counted(count, thing)} {words}" for count, thing, words in counts if count]
    return f"passed, with {listed(doubts)}" if doubts else "passed"


def result_lines(result: Conformance, *, code: bool = False) -> Iterator[str]:
    yield f"{result.game.title} ({result.game.id}): {_passed([result]) if result.ok else 'FAILED'}"
    yield from _indented(_summary(result, code))
    open_changes = [change for change in result.changes if not change.accepted]
    for change in open_changes:
        yield ""
        yield from change_lines(change, code=code)
    if open_changes:
        game = result.game
        has_file = not game.overrides and len(library.parts_of(game.reference, game.sources)) == 1
        where = "your rule file" if has_file else "a variant that makes the same changes"
        yield ""
        yield f"For each change that you mean, paste its line into {where}:"
        yield ""
        yield from (change.accept_line for change in open_changes)
    for number, failure in enumerate(result.failures):
        yield ""
        yield from failure_lines(failure, brief=number >= _TOLD_IN_FULL, code=code)


def last_line(results: Sequence[Conformance], seed: int) -> str:
    if failed := [result.game.id for result in results if not result.ok]:
        return f"Failed: {', '.join(failed)}. Seed {seed}."
    passed = _passed(results)
    verdict = (
        f"All passed, with seed {seed}." if passed == "passed" else f"{capitalised(passed)}. Seed {seed}."
    )
    played = counted(sum(result.games for result in results), "game")
    pointer = "`rulekit prove` tries to prove the laws for every game."
    return f"{pointer}\n{verdict} Passing {played} is evidence, not proof."


def players_in_words(counts: Sequence[int]) -> str:
    has_holes = counts[-1] - counts[0] >= len(counts)
    return f"{listed([str(count) for count in counts])} players" if has_holes else player_range(counts)


def _summary(result: Conformance, code: bool) -> Iterator[str]:
    scenarios = f" and {counted(result.scenarios, 'scenario')}" if result.scenarios else ""
    yield f"Played {counted(result.games, 'game')}{scenarios}, for {players_in_words(result.players)}."
    if result.steered:
        yield f"Steered {result.steered:,} more towards what is rare."
    wrong = sum(failure.kind == "example" for failure in result.failures)
    yield "Laws: " + _tally(
        len(result.held),
        "held",
        (len(result.broken), "broken"),
        (len(result.waived), "waived"),
        (len(result.unmet), "not met"),
        (len(result.untried), "never came up"),
    )
    accepted = sum(change.accepted for change in result.changes)
    yield "Examples: " + _tally(
        len(result.examples),
        "right",
        (wrong, "wrong"),
        (len(result.changes) - accepted, "changed"),
        (accepted, "changed and accepted"),
        (len(result.not_run), "not run, as another ran into a limit"),
    )
    for waived in result.waived:
        seen = "seen to fail" if waived.seen_to_fail else "not seen to fail"
        yield f'Waived, and {seen}: law {waived.law}. "{waived.reason}"'
    for line in result.needless_accepts:
        yield f"Not needed, as it accepts no change: `{line.headline}` ({_place(line)})."
    for law in result.unmet:
        yield f'Warning: no game met law {law}. "{law_as_declared(result.game, law)[0]}"'
    for rule in result.dead_rules:
        yield f'No longer fires: rule {rule.name} ({_place(rule.place)}). "{rule.sentence}"'
        yield f"  It fired in {rule.fired} of {counted(rule.games, 'game')} of the base, and here in none."
        if not rule.has_change:
            yield f"  If you mean that, add the line: drop rule {rule.name}"
    dead = {rule.name for rule in result.dead_rules}
    for gap in result.gaps:
        if gap.kind != "rule" or gap.owner not in dead:
            yield from evidence_lines(_gap_in_words(result, gap), line=gap.place, code=code)
    named = {gap.owner for gap in result.gaps if gap.kind == "law"}
    untried = (owner_in_words(result.game, f"law {law}") for law in result.untried if law not in named)
    yield from (f"Never came up: {law}" for law in untried)
    if not (result.gaps or result.untried or result.unmet):
        yield "Every rule and branch fired, and every law came up."
    if result.rules_out:
        yield f"A fault in 1 random game in {result.rules_out:,} would have shown, 19 times in 20."


def change_lines(change: Change, *, code: bool = False) -> list[str]:
    what = "comes out differently" if change.fits else "no longer fits"
    lines = []
    if earlier := change.earlier_accept:
        lines.append(f"It is accepted at {_place(earlier)}, but as it came out there.")
    lines += evidence_lines(f"Now:      {change.now}", line=change.line, values=change.values, code=code)
    for cause in change.causes or ():
        lines += evidence_lines(f"Cause:    {cause.words}", line=cause.place, code=code)
    if not change.causes:
        lines.append(
            f"Cause:    {'not known' if change.causes is None else 'none here; it fails in the base too'}"
        )
    return [f'Example "{change.title}" {what} ({_place(change.place)})', *_indented(lines)]


def _tally(count: int, word: str, *others: tuple[int, str]) -> str:
    return ", ".join([f"{count} {word}", *(f"{number} {what}" for number, what in others if number)]) + "."


def _gap_in_words(result: Conformance, gap: Gap) -> str:
    game = result.game
    owner = owner_in_words(game, f"{'law' if gap.kind == 'law' else 'rule'} {gap.owner}")
    head = _GAP_HEADS[gap.kind] + ", except in an example" * gap.reached_by_example
    if gap.kind in ("rule", "words", "law"):
        has_several = any(rule.name == gap.owner and rule.reactions[1:] for rule in game.rules)
        is_part = gap.owner not in result.untried if gap.kind == "law" else has_several
        return f"{head}: {'a part of ' * is_part}{owner}"
    case = case_in_words(game, gap.place, holds=gap.kind != "else")
    return f"{head}: {'the case ' * (gap.kind in ('then', 'else'))}that {case}, in {owner}"


def failure_lines(failure: Failure, *, brief: bool = False, code: bool = False) -> list[str]:
    """`brief` leaves the story to the replay, if there is one. `code` adds the line, and an example."""
    place = f" ({_place(failure.place)})" if failure.place else ""
    if failure.kind == "example":
        head = f'Example "{failure.law}" does not come out as written{place}'
    else:
        head = f"Law {failure.law} is {'broken' if failure.kind == 'law' else 'never met'}{place}"
    paragraphs = [] if failure.kind == "example" else [[f'"{failure.sentence}"']]
    brief = brief and failure.replay is not None
    if failure.endless:
        paragraphs += [] if brief else [list(failure.explanation), _stuck_turns(failure)]
    elif failure.kind == "sometimes":
        paragraphs.append(evidence_lines(*failure.explanation, line=failure.line, code=code))
    elif not brief:
        paragraphs += [*_how_it_came_about(failure), _what_is_wrong(failure, code)]
    elif failure.problem:
        paragraphs.append([f"What is wrong: {failure.problem}"])
    ways_on = [f"To see it again: {replay_command(failure)}"] if failure.replay else []
    if failure.unsaved:
        ways_on.append(f"No replay was saved. {failure.unsaved}")
    if failure.kind != "example" and failure.law not in (NO_FAULTS, CONSERVED):
        ways_on.append(f'If you mean it to be so, add the line: waive law {failure.law} "Your reason."')
    if failure.example and not (brief or code):
        ways_on.append("`--code` adds an example that keeps it as a test.")
    paragraphs.append(ways_on)
    lines = [head, *_indented(line for part in paragraphs if part for line in (*part, ""))][:-1]
    if failure.example and code and not brief:
        # Not indented, so that it can be pasted as it is.
        lines += [
            "  To keep it as a test, paste this into your rule file:",
            "",
            *failure.example.splitlines(),
        ]
    return lines


def diagnosis_lines(failures: Iterable[Failure], *, code: bool = False) -> Iterator[str]:
    """For each law whose causes have been looked for, a paragraph with an empty line after it."""
    for failure in failures:
        if failure.causes is None:
            continue
        lines = ["Cause:    none; it also fails with every change taken out that can be"] * (
            not failure.causes
        )
        for cause in failure.causes:
            lines += evidence_lines(f"Cause:    {cause.words}", line=cause.place, code=code)
        for repair in failure.repairs or ():
            way = "put this in the place of" if repair.text else "delete"
            lines.append(f"Repair:   {repair_in_words(repair)}")
            lines.append(f"          To apply it, {way} {_place(repair.place)}{':' if repair.text else '.'}")
            lines += [" " * 12 + line for line in repair.text.splitlines()]
        if lack := no_repair_in_words(failure):
            lines.append(f"Repair:   {lack}")
        verb = "is broken" if failure.kind == "law" else "is never met"
        yield from (f"Why law {failure.law} {verb}:", *_indented(lines), "")


def repair_in_words(repair: Repair) -> str:
    played = f"{counted(repair.games, 'game')} with the fresh seed {repair.seed}"
    return f"{capitalised(repair.words)}, this law held in {played}, and so did every law that holds now."


def no_repair_in_words(failure: Failure) -> str:
    """What was tried, if it was in vain or was not all."""
    if failure.repairs is None or not failure.causes:
        return ""
    none = "None was found by changing one number in a cause, or by leaving one cause out."
    untried = "There were too many numbers and values to try them all."
    return " ".join([none] * (not failure.repairs) + [untried] * failure.numbers_left)


def replay_command(failure: Failure) -> str:
    return command_line(["rulekit", "replay", failure.replay]) if failure.replay else ""


def _lead(failure: Failure, text: str) -> str:
    return text + (" (saved by an earlier run)" if failure.remembered else "")


def _stuck_turns(failure: Failure) -> list[str]:
    story = list(failure.story)
    if len(story) > _LONGEST_STORY:
        cut = len(story) - _LONGEST_STORY
        cut = next((at for at in range(cut, len(story) - 10) if not story[at].startswith(" ")), cut)
        story[:cut] = [f"({counted(cut, 'earlier line')} left out)"]
    return [_lead(failure, "The turns that show how it goes") + ":", *_indented(story)]


def _how_it_came_about(failure: Failure) -> list[list[str]]:
    story = list(failure.story if failure.kind == "example" else failure.last_turn)
    if failure.cut:
        story[_CUT_TURN:] = ["  ... and so on."]
    elif len(story) > _LONGEST_TURN:
        story[1 : 1 - _LONGEST_TURN] = [f"  ({counted(len(story) - _LONGEST_TURN, 'line')} left out)"]
    if failure.kind == "example":
        return [story]
    if rest := failure.rest_of_turn:
        story += ["  (Here the law is broken.)", *rest[:_CUT_TURN], *["  ..."] * (len(rest) > _CUT_TURN)]
    when = f"in turn {failure.turns:,}" if failure.turns else "before the first turn"
    lead = _lead(failure, f"A game of {counted(failure.players, 'player')} breaks it {when}")
    return [[f"{lead}.{' Before that turn:' * bool(failure.position)}", *_indented(failure.position)], story]


def _what_is_wrong(failure: Failure, code: bool) -> list[str]:
    return evidence_lines(
        f"What is wrong: {failure.problem}", line=failure.line, values=failure.values, code=code
    )


def evidence_lines(words: str, *, line: Span | None, values: Values = (), code: bool) -> list[str]:
    """`words` with their place and, if the `code` is asked for, with the line and its values."""
    lines = f"{words} ({_place(line)})".splitlines() if line else words.splitlines()
    if code and line:
        lines += [*excerpt(line), *_indented(f"{name} is {value}" for name, value in values)]
    return lines


def failure_json(game: Game, failure: Failure) -> dict[str, object]:
    return {
        "game": game.id,
        "law": failure.law,
        "turns": failure.turns,
        "kind": failure.kind,
        "sentence": failure.sentence,
        **place_json(failure.place or failure.line),
        "players": failure.players,
        "story": failure.story,
        "position": failure.position,
        "problem": failure.problem or None,
        "values": dict(failure.values),
        "explanation": failure.explanation,
        "example": failure.example or None,
        "replay": str(failure.replay) if failure.replay else None,
        **_causes_json(failure.causes),
        "repairs": [repair.text for repair in failure.repairs or ()],
        "repair_details": [*map(_repair_json, failure.repairs or ())],
    }


def _causes_json(causes: Sequence[CausingLine] | None) -> dict[str, object]:
    return {
        "causes": None if causes is None else [place_json(cause.place) for cause in causes],
        "reasons": [cause.words for cause in causes or ()],
    }


def _repair_json(repair: Repair) -> dict[str, object]:
    checked = {"words": repair_in_words(repair), "seed": repair.seed, "games": repair.games}
    return {**place_json(repair.place), "replaces": repair.place.text, **checked}


def place_json(span: Span | None) -> dict[str, object]:
    return {"file": span.file.name if span else None, "line": span.line if span else None}


def result_json(result: Conformance) -> dict[str, object]:
    return {
        "game": result.game.id,
        "ok": result.ok,
        "games": result.games,
        "fair_games": result.fair_games,
        "steered": result.steered,
        "rules_out": result.rules_out,
        "players": result.players,
        "laws": result.laws,
        "examples": result.examples,
        "changed": result.changed,
        "waived": [{"law": w.law, "reason": w.reason, "seen_to_fail": w.seen_to_fail} for w in result.waived],
        "never_reached": [
            {"kind": gap.kind, "name": gap.owner, **place_json(gap.place)} for gap in result.gaps
        ],
        "unmet": result.unmet,
        "held": result.held,
        "untried": result.untried,
        "not_run": result.not_run,
        "to_look_at": result.to_look_at,
        "changes": [*map(_change_json, result.changes)],
        "dead_rules": [{"name": rule.name, **place_json(rule.place)} for rule in result.dead_rules],
        "needless_accepts": [*map(place_json, result.needless_accepts)],
    }


def _change_json(change: Change) -> dict[str, object]:
    return {
        "title": change.title,
        **place_json(change.place),
        "fits": change.fits,
        "accepted": change.accepted,
        "expected": change.line.text if change.fits and change.line else None,
        "now": change.now or None,
        "values": dict(change.values),
        **_causes_json(change.causes),
        "accept": change.accept_line,
    }
