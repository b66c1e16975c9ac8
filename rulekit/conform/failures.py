"""Turns what a search found into failures that a person can read: shrunk, told and saved."""

import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from rulekit.base.errors import InputError, LimitReached, RuleFault
from rulekit.base.spans import Span
from rulekit.conform import saved_failures, shrink
from rulekit.conform.endless import explain_endless
from rulekit.conform.example_writer import example_for
from rulekit.conform.findings import Finding
from rulekit.conform.referee import GAME_ENDS, Referee, Violation, violations_on
from rulekit.conform.results import Failure
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleOutcome, ExampleRun
from rulekit.engine.long_turns import OPENING_OF_A_TURN, CappedRecorder, TurnTooLong
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer
from rulekit.engine.sources import Source
from rulekit.engine.state import Position
from rulekit.model.game import Game
from rulekit.model.rule_analysis import read_by_law
from rulekit.view.build import Onlooker, view_at
from rulekit.view.card_marks import breach_values
from rulekit.view.english.failures import what_is_wrong, without_code
from rulekit.view.facts import position_facts
from rulekit.view.narrator import history_of, narrated, replay_of
from rulekit.view.story_text import story_lines
from rulekit.view.wording import Wording

# Several broken laws share the effort of this many.
_FULL_SHRINKS = 2


def law_as_declared(game: Game, name: str) -> tuple[str, Span | None]:
    """Its sentence and its place. A declared law with the name of a built-in one adds to that."""
    law = next((law for law in game.laws if law.name == name), None)
    return game.law_sentences[name], law.span if law else None


def law_failures(search: Search, counts: Sequence[int], folder: Path | None) -> list[Failure]:
    game = search.game
    broken = [law for law in game.law_sentences if law in search.found and law not in game.waivers]
    if not broken:
        return []
    # A referee of its own, so that shrinking does not count as coverage.
    referee, teller = Referee(game), Referee(game, trace=True)
    effort = shrink.EFFORT * _FULL_SHRINKS // max(_FULL_SHRINKS, len(broken))
    failures = []
    for law in broken:
        if search.found[law].endless:
            endless = explain_endless(referee, search.found[law], search.suspects)
            finding = evolve(endless.finding, endless=True)
            failure = _told(referee, teller, law, finding, folder, endless.telling)
            example = "" if endless.only_long else example_for(referee, law, finding, endless.since)
            failure = evolve(failure, explanation=endless.explanation)
        else:
            finding = search.found[law]
            if not finding.costly:
                finding = shrink.shrunk(referee, law, finding, counts, effort)
            failure = _told(referee, teller, law, finding, folder, range(finding.turn + 1))
            example = "" if finding.costly or failure.cut else example_for(referee, law, finding)
        failures.append(evolve(failure, example=example, finding=finding))
    return failures


def _play(machine: Machine, source: Source, turns: int) -> tuple[Position | None, RuleFault | None]:
    """Gives the position before the last turn, if there was one, and any fault."""
    before = None
    try:
        machine.start(source)
        if turns:
            machine.play_turns(turns - 1)
            before = machine.state.position()
            machine.play_turns(1)
    except RuleFault as fault:
        return before, fault
    return before, None


def _traced(
    referee: Referee, machine: Machine, law: str, finding: Finding
) -> tuple[Position | None, Violation | None, Sequence[Answer], bool]:
    """Leaves the story on `machine`. Of a turn that runs into a limit, only the beginning is told."""
    with suppress(TurnTooLong):
        recorder = CappedRecorder(machine, finding.source(machine))
        before, fault = _play(machine, recorder, finding.turn)
        return before, violations_on(machine, fault).get(law), recorder.answers, False
    silent = referee.machine(finding.players)
    before, fault = _play(silent, finding.source(silent), finding.turn)
    cut, source = isinstance(fault, LimitReached), finding.source(machine)
    recorder = CappedRecorder(machine, source, OPENING_OF_A_TURN if cut else sys.maxsize)
    with suppress(TurnTooLong):
        _play(machine, recorder, finding.turn)
    violation = violations_on(silent, fault).get(law)
    told = next(
        (found.steps_before for found in machine.breaches if found.site.name == law), len(machine.steps)
    )
    return before, violation and evolve(violation, steps_before=told), recorder.answers, cut


def _told(
    referee: Referee, teller: Referee, law: str, finding: Finding, folder: Path | None, turns: Collection[int]
) -> Failure:
    """Plays the game once more to tell those `turns` of it, and saves it in `folder`."""
    game, machine = teller.game, teller.machine(finding.players)
    before, violation, answers, cut = _traced(referee, machine, law, finding)
    violation = violation or Violation(finding.turn, len(machine.steps))
    answers = finding.answers if finding.endless else answers
    replay = replay_of(machine, answers, note=f"This game broke the law {law}.")
    marks = {"cut": cut, "declared": law == GAME_ENDS and not finding.endless}
    replay = evolve(replay, extra={"law": law, **{mark: True for mark, holds in marks.items() if holds}})
    saved, unsaved = None, ""
    try:
        saved = folder and saved_failures.remember(folder, game, replay)
    except InputError as error:
        # That is no reason to lose the report.
        unsaved = str(error)
    fault = without_code(game, violation.problem, violation.owner)
    steps = history_of(machine, (s for s in machine.steps[: violation.steps_before] if s.turn in turns))
    view = before and view_at(game, before, Onlooker.ALL)
    reads = read_by_law(game, law, violation.span)
    return Failure(
        "law",
        law,
        *law_as_declared(game, law),
        players=finding.players,
        turns=finding.turn,
        story=tuple(story_lines(steps)),
        line=violation.span,
        values=violation.values,
        explanation=(fault,) if fault else (),
        replay=saved,
        unsaved=unsaved,
        endless=finding.endless,
        remembered=finding.remembered,
        position=tuple(position_facts(Wording.of(machine), view, reads)) if view else (),
        last_turn=tuple(story_lines(step for step in steps if step.turn == finding.turn)),
        rest_of_turn=tuple(story_lines(history_of(machine, machine.steps[violation.steps_before :])))[1:],
        problem=fault or what_is_wrong(game, violation.span, violation.values),
        cut=cut and violation.steps_before == len(machine.steps),
    )


def example_failure(game: Game, run: ExampleRun) -> Failure:
    example, fault = run.example, run.fault
    breach = None if run.outcome is ExampleOutcome.FAULT else run.breach
    owner = fault.owner if fault and run.outcome is ExampleOutcome.FAULT else ""
    problem = without_code(game, breach.problem if breach else fault.problem if fault else "", owner)
    line, values = breach.site.span if breach else fault.span if fault else None, breach_values(game, breach)
    return Failure(
        "example",
        example.title,
        example.title,
        example.span,
        players=example.players,
        turns=run.after.turn - run.before.turn,
        story=tuple(story_lines(narrated(Wording(game), run.steps))),
        line=line,
        values=values,
        explanation=(problem,) if problem else (),
        problem=problem or what_is_wrong(game, line, values),
        is_fault=run.outcome is ExampleOutcome.FAULT,
        cut=run.cut,
    )
