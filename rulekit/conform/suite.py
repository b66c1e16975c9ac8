"""Runs a game's laws and examples."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path

from rulekit.backends import ENGINES
from rulekit.base.errors import InputError, LimitReached, check_argument
from rulekit.batch.runner import AnyExecutor, TaskRunner
from rulekit.conform import saved_failures
from rulekit.conform.changes import changes_of, needless_accepts
from rulekit.conform.coverage import dead_rules, gaps, untried_laws
from rulekit.conform.failures import example_failure, law_as_declared, law_failures
from rulekit.conform.results import Conformance, Failure, Waived
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleOutcome, ExampleRun, run_example
from rulekit.engine.machine import prepare
from rulekit.model.game import Game
from rulekit.view.english.failures import never_true

# Fewer games than these may well miss a `sometimes` that is true.
_ENOUGH_TO_MEET_HOPES = 500


def run_suite(
    game: Game,
    *,
    games: int | None = None,
    players: int | None = None,
    seed: int = 0,
    replays: str | PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
    engine: str = ENGINES[0],
    jobs: int | None = None,
    executor: AnyExecutor | None = None,
    causes: bool = True,
) -> Conformance:
    """Plays games in search of a broken law, shrinks what it finds, and runs the examples.

    Failing games are saved in the folder `replays`, if given, and those found there are tried first.
    `progress` is called with the share of the search that is done. `engine` is "wasm", or "python" for a
    smaller search. The result does not depend on `jobs`, the most cores to use, or on `executor`.
    Without `causes` it is quicker, and does not look for the lines that changed an inherited example.
    """
    check_argument("seed", seed, int)
    if games is not None and not (isinstance(games, int) and games >= 1):
        raise InputError("`games` must be a whole number, and at least 1.")
    runner = TaskRunner(jobs, executor)
    if engine not in ENGINES:
        raise InputError(f"`engine` must be {' or '.join(map(repr, ENGINES))}, not {engine!r}.")
    counts = player_counts(game, players)
    folder = None if replays is None else Path(replays)
    search = Search(
        game, counts, seed, games=games, report=progress or (lambda _: None), engine=engine, runner=runner
    )
    run_examples = cache(partial(example_runs, game))
    search.run(saved_failures.recall(folder, game, counts) if folder else (), run_examples)
    runs = run_examples()

    failures = law_failures(search, counts, folder)
    inherited = {law.name for law in game.laws if law.inherited}
    unmet = {
        search.referee.program.points[n].owner: search.referee.program.points[n].span for n in search.unmet()
    }
    excused = []
    for law, line in unmet.items():
        if law in game.waivers or any(failure.law == law for failure in failures):
            continue
        sentence, place = law_as_declared(game, law)
        if is_thorough(search, games) and law not in inherited:
            problem = never_true(game, line, search.games)
            failures.append(Failure("sometimes", law, sentence, place, line=line, explanation=(problem,)))
        else:
            excused.append(law)
    failures += [example_failure(game, run) for run in runs if is_wrong(run)]
    changes = changes_of(game, runs, with_causes=causes)
    changed = tuple(change.title for change in changes)
    in_changes = {rule for run in runs if run.example.title in changed for rule in run.example.subjects}
    judged = {*search.found, *game.waivers}

    return Conformance(
        game=game,
        seed=seed,
        games=search.games,
        turns=search.turns,
        scenarios=search.scenarios,
        players=tuple(sorted(search.counts_played)),
        laws=tuple(game.law_sentences),
        examples=tuple(run.example.title for run in runs if run.passed),
        changed=changed,
        failures=tuple(failures),
        waived=tuple(
            Waived(law, waiver.reason, law in search.found or law in unmet)
            for law, waiver in game.waivers.items()
        ),
        gaps=tuple(gaps(search, runs)),
        unmet=tuple(excused),
        untried=tuple(law for law in untried_laws(search) if law not in judged),
        changes=tuple(changes),
        dead_rules=tuple(dead_rules(search, in_changes)),
        needless_accepts=tuple(needless_accepts(game, runs)),
        not_run=tuple(example.title for example in game.examples[len(runs) :]),
        fair_games=search.fair_games,
        steered=search.steered,
    )


def is_thorough(search: Search, games: int | None) -> bool:
    """Whether a `sometimes` that it has not met counts as never met."""
    has_enough = games is None or games >= _ENOUGH_TO_MEET_HOPES
    return has_enough and len(search.counts_played) == len(search.game.players)


def is_wrong(run: ExampleRun) -> bool:
    return run.outcome is ExampleOutcome.FAULT or not (run.passed or run.example.inherited)


def player_counts(game: Game, players: int | None) -> Sequence[int]:
    check_argument("game", game, Game)
    if players is None:
        return game.players
    check_argument("players", players, int)
    game.check_players(players)
    return [players]


def example_runs(game: Game) -> list[ExampleRun]:
    """Stops early at a turn that never ends, since every example would take as long to say so again."""
    program, runs = prepare(game, trace=True, coverage=True, examples=True), []
    for number in range(len(game.examples)):
        runs.append(run := run_example(program, number))
        if run.cut and run.outcome is ExampleOutcome.FAULT and isinstance(run.fault, LimitReached):
            break
    return runs
