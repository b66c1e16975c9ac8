"""Turns what a search found into failures that a person can read: shrunk, told and saved."""

from collections.abc import Collection, Sequence
from pathlib import Path

from attrs import evolve

from rulekit.conform import memory, shrinking
from rulekit.conform.endless import explain_endless
from rulekit.conform.findings import Finding
from rulekit.conform.pasting import example_for
from rulekit.conform.referee import GAME_ENDS, Referee, Violation
from rulekit.conform.results import Failure
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleRun
from rulekit.engine.replays import replay_of
from rulekit.engine.story import story_lines
from rulekit.model.game import BUILTIN_LAWS, Game
from rulekit.spans import Span

# Several broken laws share the effort of this many.
_FULL_SHRINKS = 2


def law_names(game: Game) -> list[str]:
    return list(dict.fromkeys([*(law.name for law in game.laws), *BUILTIN_LAWS]))


def law_as_declared(game: Game, name: str) -> tuple[str, Span | None]:
    """Its sentence and its place."""
    law = next((law for law in game.laws if law.name == name), None)
    return (law.sentence, law.span) if law else (BUILTIN_LAWS[name], None)


def law_failures(search: Search, counts: Sequence[int], folder: Path | None) -> list[Failure]:
    game = search.game
    broken = [law for law in law_names(game) if law in search.found and law not in game.waivers]
    if not broken:
        return []
    # A referee of its own, so that shrinking does not count as coverage.
    referee, teller = Referee(game), Referee(game, trace=True)
    effort = shrinking.EFFORT * _FULL_SHRINKS // max(_FULL_SHRINKS, len(broken))
    failures = []
    for law in broken:
        if law == GAME_ENDS:
            endless = explain_endless(referee, search.found[law], search.suspects)
            failure = _told(teller, law, endless.finding, folder, endless.telling)
            example = example_for(referee, law, endless.finding, endless.since)
            failures.append(evolve(failure, explanation=endless.explanation, example=example))
        else:
            finding = shrinking.shrunk(referee, law, search.found[law], counts, effort)
            failure = _told(teller, law, finding, folder, range(finding.turn + 1))
            failures.append(evolve(failure, example=example_for(referee, law, finding)))
    return failures


def _told(
    teller: Referee, law: str, finding: Finding, folder: Path | None, turns: Collection[int]
) -> Failure:
    """Plays the game once more to tell those `turns` of it, and saves it in `folder`."""
    machine = teller.machine(finding.players)
    violation = teller.play(machine, finding.source(machine), finding.turn).violations.get(law)
    violation = violation or Violation(finding.turn, len(machine.steps))
    replay = replay_of(machine, finding.answers, note=f"This game broke the law {law}.")
    return Failure(
        "law",
        law,
        *law_as_declared(teller.game, law),
        players=finding.players,
        turns=finding.turn,
        story=tuple(
            story_lines(step for step in machine.steps[: violation.steps_before] if step.turn in turns)
        ),
        line=violation.span,
        values=violation.values,
        explanation=(violation.problem,) if violation.problem else (),
        replay=folder and memory.remember(folder, teller.game, evolve(replay, extra={"law": law})),
        remembered=finding.remembered,
    )


def example_failure(run: ExampleRun) -> Failure:
    example, breach, fault = run.example, run.breach, run.fault
    problem = breach.problem if breach else fault.problem if fault else ""
    return Failure(
        "example",
        example.title,
        example.title,
        example.span,
        players=example.players,
        turns=run.after.turn - run.before.turn,
        story=tuple(story_lines(run.steps)),
        line=breach.site.span if breach else fault.span if fault else None,
        values=breach.values if breach else (),
        explanation=(problem,) if problem else (),
    )
