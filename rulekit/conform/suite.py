"""Runs a game's laws and examples."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from rulekit.conform import memory
from rulekit.conform.failures import example_failure, law_as_declared, law_failures, law_names
from rulekit.conform.results import Conformance, Failure, Gap, Waived
from rulekit.conform.search import Search
from rulekit.engine.compiler.program import prepare
from rulekit.engine.examples import ExampleRun, run_examples
from rulekit.errors import InputError, check_argument
from rulekit.model.game import Game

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
) -> Conformance:
    """Plays games in search of a broken law, shrinks what it finds, and runs the examples.

    Failing games are saved in the folder `replays`, if given, and those found there are tried first.
    `progress` is called with the share of the search that is done.
    """
    check_argument("seed", seed, int)
    if games is not None and not (isinstance(games, int) and games >= 1):
        raise InputError("`games` must be a whole number, and at least 1.")
    counts = player_counts(game, players)
    folder = None if replays is None else Path(replays)
    search = Search(game, counts, seed, games=games, report=progress or (lambda _: None))
    search.run(memory.recall(folder, game, counts, law_names(game)) if folder else ())
    runs = run_examples(prepare(game, trace=True, coverage=True, examples=True))

    failures = law_failures(search, counts, folder)
    is_thorough = len(counts) == len(game.players) and (games is None or games >= _ENOUGH_TO_MEET_HOPES)
    inherited = {law.name for law in game.laws if law.inherited}
    unmet = {
        search.referee.program.points[n].owner: search.referee.program.points[n].span for n in search.unmet()
    }
    excused = []
    for law, line in unmet.items():
        if law in game.waivers or any(failure.law == law for failure in failures):
            continue
        sentence, place = law_as_declared(game, law)
        if is_thorough and law not in inherited:
            problem = f"This was not true at any time in {search.games:,} games."
            failures.append(Failure("sometimes", law, sentence, place, line=line, explanation=(problem,)))
        else:
            excused.append(law)
    failures += [example_failure(run) for run in runs if not run.passed and not run.example.inherited]

    return Conformance(
        game=game,
        seed=seed,
        games=search.games,
        turns=search.turns,
        scenarios=search.scenarios,
        players=tuple(counts),
        laws=tuple(law_names(game)),
        examples=tuple(run.example.title for run in runs if run.passed),
        changed=tuple(run.example.title for run in runs if not run.passed and run.example.inherited),
        failures=tuple(failures),
        waived=tuple(
            Waived(law, waiver.reason, law in search.found or law in unmet)
            for law, waiver in game.waivers.items()
        ),
        gaps=tuple(_gaps(search, runs)),
        unmet=tuple(excused),
    )


def player_counts(game: Game, players: int | None) -> Sequence[int]:
    check_argument("game", game, Game)
    if players is None:
        return game.players
    check_argument("players", players, int)
    game.check_players(players)
    return [players]


def _gaps(search: Search, runs: Sequence[ExampleRun]) -> Iterator[Gap]:
    """The branches of a trigger that never came are not listed again."""
    shown = {rule for run in runs for rule in run.example.subjects}
    for rule in search.game.rules:
        if not rule.reactions and rule.name not in shown:
            yield Gap("words", rule.name, rule.span, False)
    trigger_came = True
    points = zip(search.referee.program.points, search.referee.hits(), strict=True)
    for number, (point, hits) in enumerate(points):
        is_trigger = point.kind in ("rule", "law")
        if not hits and point.kind != "sometimes" and (is_trigger or trigger_came):
            yield Gap(
                point.kind, point.owner, point.span, any(run.hits[number] for run in runs if run.passed)
            )
        trigger_came = bool(hits) if is_trigger else trigger_came
