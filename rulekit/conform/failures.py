"""Turns what a search found into failures that a person can read: shrunk, told and saved."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from rulekit.conform import memory, shrinking
from rulekit.conform.endless import explain_endless
from rulekit.conform.pasting import example_for
from rulekit.conform.referee import GAME_ENDS, Referee
from rulekit.conform.results import Failure
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleRun
from rulekit.engine.narration import Step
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
        since = None
        explanation: tuple[str, ...] = ()
        if law == GAME_ENDS:
            endless = explain_endless(referee, search.found[law], search.suspects)
            finding, since, explanation = endless.finding, endless.since, endless.explanation
        else:
            finding = shrinking.shrunk(referee, law, search.found[law], counts, effort)
        machine = teller.machine(finding.players)
        violation = teller.play(machine, finding.source(machine), finding.turn).violations.get(law)
        steps: Sequence[Step] = machine.steps[: violation.steps_before if violation else None]
        replay = replay_of(machine, finding.answers, note=f"This game broke the law {law}.")
        failures.append(
            Failure(
                "law",
                law,
                *law_as_declared(game, law),
                players=finding.players,
                turns=finding.turn,
                story=tuple(story_lines(step for step in steps if since is None or step.turn > since)),
                line=violation.span if violation else None,
                values=violation.values if violation else (),
                explanation=(violation.problem,) if violation and violation.problem else explanation,
                replay=folder and memory.remember(folder, game, evolve(replay, extra={"law": law})),
                example=example_for(referee, law, finding, since),
                remembered=finding.remembered,
            )
        )
    return failures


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
