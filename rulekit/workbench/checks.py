"""The Check screen's requests: the JSON of `conform`, `compare` and `prove`, and what only the page shows."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve

from rulekit.base.errors import InputError, RuleFault
from rulekit.base.quoting import command_line
from rulekit.base.spans import Span
from rulekit.conform.changes import changes_of
from rulekit.conform.diagnosis import with_causes, with_repairs
from rulekit.conform.failures import law_as_declared
from rulekit.conform.report import failure_json, no_repair_in_words, repair_in_words, result_json
from rulekit.conform.results import CausingLine, Conformance, Failure
from rulekit.conform.search import Search
from rulekit.conform.suite import example_runs, run_suite
from rulekit.conform.versions import SearchPlan
from rulekit.editor.rule_text import RuleText
from rulekit.loader.load import load_base
from rulekit.loader.partial import written
from rulekit.model.game import Example, Game
from rulekit.pictures.symbols import seat_colour
from rulekit.stats.comparison import compare
from rulekit.stats.exports import json_of
from rulekit.stats.simulation import player_count, simulate
from rulekit.stats.verdicts import Verdict, fairness_in_words, judge
from rulekit.view.english.failures import without_code
from rulekit.view.english.grammar import indented_lines
from rulekit.view.english.rules import law_in_words, rule_in_words
from rulekit.workbench.edits import edit
from rulekit.workbench.outcomes import outcome
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.step_through import failure_steps

SEED = 1
FIRST_GAMES = 100
PROOF_SECONDS = 60
_SAMPLE_GAMES = 500


def _first_breach(request: Request) -> Json:
    """That a law is broken is known seconds before its game has been shrunk and explained."""
    game = request.load()
    search = Search(game, game.players, SEED, games=FIRST_GAMES, first_is_enough=True)
    search.run()
    return {"broken": [law_as_declared(game, law)[0] for law in search.found if law not in game.waivers]}


def _conform(request: Request) -> Json:
    game, is_deep = request.load(), request.get("deep", bool)
    with TemporaryDirectory(prefix="rulekit-") as scratch:
        games = None if is_deep else FIRST_GAMES
        result = run_suite(game, games=games, seed=SEED, replays=Path(scratch), causes=False)
        failures = [failure_json(result.game, failure) | _shown(game, failure) for failure in result.failures]
    found: Json = result_json(result)
    for entry, change in zip(found["changes"], result.changes, strict=True):
        entry["written_title"] = _example(game, change.title).written_title
    for entry, rule in zip(found["dead_rules"], result.dead_rules, strict=True):
        entry |= {"sentence": rule.sentence, "is_open": not rule.has_change}
    return found | {
        "failures": failures,
        "deep": is_deep,
        "command": _command("conform", request, *([] if is_deep else ["--games", FIRST_GAMES])),
        "statuses": [_status(result, name) for name in result.laws],
        "rules": {r.name: {"sentence": r.sentence, "source": source_json(r.span)} for r in game.rules},
    }


def _causes_of_changes(request: Request) -> Json:
    """By the example's title. No verdict waits for these, as they take a load for each line of a variant."""
    game = request.load()
    changes = changes_of(game, example_runs(game))
    return {"causes": {change.title: _causes_json(change.causes or ()) for change in changes}}


def _causes_json(causes: Sequence[CausingLine]) -> Json:
    return {
        "reasons": [cause.words for cause in causes],
        "sources": [source_json(cause.place) for cause in causes],
    }


def _diagnose(request: Request) -> Json:
    """After the first verdict, the causes. After the deep one, the causes and their repairs."""
    game, is_deep = request.load(), request.get("deep", bool)
    if not game.base:
        return {"diagnoses": {}}
    plan = SearchPlan(SEED, None if is_deep else FIRST_GAMES)
    result = run_suite(game, games=plan.games, seed=SEED, causes=False)
    failures = with_repairs(result, plan).failures if is_deep else with_causes(game, result.failures, plan)
    return {"diagnoses": _diagnoses(request, game, failures)}


def _diagnoses(request: Request, game: Game, failures: Iterable[Failure]) -> Json:
    own = request.sources.resolve(Path(request.game))
    return {
        failure.law: {
            **_causes_json(failure.causes),
            "effects": [_effect(game, cause.place) for cause in failure.causes],
            "repairs": [
                {
                    "words": repair_in_words(repair),
                    "source": source_json(repair.place),
                    "text": repair.text,
                    "is_own": repair.place.file.path == own,
                }
                for repair in failure.repairs or ()
            ],
            "lack": no_repair_in_words(failure),
        }
        for failure in failures
        if failure.causes is not None
    }


def _repair(request: Request, text: RuleText) -> RuleText:
    """Puts `new` in the place of the declaration that reads `old`."""
    old, new = request.get("old", str), request.get("new", str)
    for item in text.items:
        start = item.span.file.line_starts[item.span.line - 1]
        if (place := evolve(written(item), start=start)).text == old:
            return text.replaced(place, new) if new else text.without(item)
    raise InputError("Nothing was changed, as that line is no longer as it was.")


def _prove(request: Request) -> Json:
    # These load z3, which no other request needs.
    from rulekit.prove.proof import prove_laws
    from rulekit.prove.report import proof_json

    game = request.load()
    with TemporaryDirectory(prefix="rulekit-") as scratch:
        proof = prove_laws(game, seconds=PROOF_SECONDS, seed=SEED, replays=Path(scratch))
        failures = [failure_json(proof.game, failure) | _shown(game, failure) for failure in proof.failures]
    # A law that only a proof breaks needs that proof's game to find its causes.
    known = request.fields.get("diagnosed")
    new = [found for found in proof.failures if not (isinstance(known, list) and found.law in known)]
    diagnoses = _diagnoses(request, game, with_causes(game, new, SearchPlan(SEED, FIRST_GAMES)))
    command = _command("prove", request, "--time", PROOF_SECONDS)
    return proof_json(proof) | {"failures": failures, "diagnoses": diagnoses, "command": command}


def _command(name: str, request: Request, *options: object) -> str:
    return command_line(["rulekit", name, request.game, *map(str, options), "--seed", str(SEED)])


def _status(result: Conformance, name: str) -> Json:
    sentence, place = law_as_declared(result.game, name)
    waiver = result.game.waivers.get(name)
    lists = {"broken": result.broken, "held": result.held, "not met": result.unmet, "untried": result.untried}
    return {
        "name": name,
        "sentence": sentence,
        "status": "waived" if waiver else next(status for status, laws in lists.items() if name in laws),
        "reason": waiver.reason if waiver else "",
        "source": source_json(place),
    }


def _shown(game: Game, failure: Failure) -> Json:
    """The page steps through the replay, whose file is not kept."""
    return {
        "replay": None,
        "stepper": failure_steps(game, failure) if failure.replay else None,
        "outcome": outcome(game, _example(game, failure.law)).json() if failure.kind == "example" else None,
        "source": source_json(failure.line or failure.place),
        "demands": [
            line
            for law in game.laws
            if law.name == failure.law
            for line in indented_lines(law_in_words(game, law))
        ],
    }


def _effect(game: Game, line: Span) -> list[str]:
    """What the rule declared there really does, which its sentence may not say."""
    rules = (
        rule for rule in game.rules if (rule.span.file.name, rule.span.line) == (line.file.name, line.line)
    )
    return [told for rule in rules for told in indented_lines(rule_in_words(game, rule))]


def _example(game: Game, title: str) -> Example:
    if found := next((example for example in game.examples if example.title == title), None):
        return found
    raise InputError(f'The game has no example "{title}".')


def _before_and_after(request: Request) -> Json:
    game = request.load()
    example, base = _example(game, request.get("title", str)), load_base(game)
    earlier = next((found for found in base.examples if found.key == example.key), None) if base else None
    before = outcome(base, earlier) if base and earlier else None
    after = outcome(game, example) if request.get("fits", bool) else None
    return {"before": before and before.json(after), "after": after and after.json(before)}


def _compare(request: Request) -> Json:
    game = request.load()
    try:
        return _figures(request, game)
    except RuleFault as fault:
        return {"error": without_code(game, fault.problem.partition("\n")[0], fault.owner)}


def _worst_players(game: Game, base: Game | None) -> int:
    """Where a sample shows the most games that do not end, or else the greatest change."""

    def harm(players: int) -> tuple[float, ...]:
        sample = simulate(game, players=players, games=_SAMPLE_GAMES, seed=SEED + 1, jobs=1)
        change = Verdict("")
        if base and players in base.players:
            change = judge(simulate(base, players=players, games=_SAMPLE_GAMES, seed=SEED, jobs=1), sample)
        shares = change.nobody_wins or 0, change.gap or 0, abs(change.length or 0)
        # A small lead may be chance.
        return sample.unfinished, *(round(max(0, share), 1) for share in shares), -abs(players - usual)

    usual = player_count([game], None, ())
    return max(game.players, key=harm) if game.players[1:] else usual


def _figures(request: Request, game: Game) -> Json:
    base, wanted = load_base(game), request.fields.get("players")
    players = next((count for count in game.players if count == wanted), None) or _worst_players(game, base)
    if base and players in base.players:
        found = compare(base, game, players=players, seed=SEED, jobs=1)
        rows, verdict, command = [found.first, *found.others], found.verdicts[0].text, "compare"
    else:
        rows = [simulate(game, players=players, seed=SEED, jobs=1)]
        verdict, command = fairness_in_words(rows[0]), "simulate"
    return {
        "players": players,
        "counts": list(game.players),
        "colours": [seat_colour(seat) for seat in range(players)],
        "rows": [json_of(row) for row in rows],
        "verdict": verdict,
        "command": _command(command, request, "--players", players),
    }


HANDLERS: dict[str, Handler] = {
    "first_breach": _first_breach,
    "conform": _conform,
    "causes_of_changes": _causes_of_changes,
    "diagnose": _diagnose,
    "repair": edit(_repair),
    "before_and_after": _before_and_after,
    "compare": _compare,
    "prove": _prove,
}
