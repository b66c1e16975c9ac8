"""Sorts a game's laws by what play has shown of them."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from rulekit.engine.examples import ExampleOutcome, ExampleRun
from rulekit.model.game import BUILTIN_LAWS, Game
from rulekit.rulebook.measurements import HowItPlays
from rulekit.view.wording import counted

ALWAYS, SOMETIMES = "always", "sometimes"
BROKEN, UNMET, UNTRIED, WAIVED = "Broken", "Not seen", "Not tested", "Waived"


@frozen
class LawStatus:
    """A law. A `status` other than always and sometimes is shown as a mark, with the `reason`."""

    name: str
    sentence: str
    status: str
    reason: str = ""


def promises_of(game: Game, plays: HowItPlays, runs: Sequence[ExampleRun]) -> list[LawStatus]:
    """Of the built-in laws, only `game_ends` is worth telling while it holds."""
    tried, promises = plays.laws, []
    broken = {*tried.broken, *("no_faults" for run in runs if run.outcome is ExampleOutcome.FAULT)}
    broken |= {run.breach.site.name for run in runs if run.breach and run.breach.site.role == "law"}
    games = counted(tried.games, "game")
    only_sometimes = {law.name for law in game.laws if not (law.always or law.reactions)} - {*BUILTIN_LAWS}
    told = {*game.waivers, *broken, *(["game_ends"] if plays.rows else [])}
    told |= {law.name for law in game.laws}
    for name, sentence in game.law_sentences.items():
        if name not in told:
            continue
        if waiver := game.waivers.get(name):
            verdict = WAIVED, waiver.reason
        elif name in broken:
            verdict = BROKEN, _how_broken(game, name, plays)
        elif name in tried.unmet:
            verdict = UNMET, f"This did not come true in {games}."
        elif name in tried.untried:
            verdict = UNTRIED, f"It never came up in {games}."
        else:
            verdict = SOMETIMES if name in only_sometimes else ALWAYS, ""
        promises.append(LawStatus(name, sentence, *verdict))
    return promises


def _declares(game: Game, name: str) -> bool:
    return any(law.name == name for law in game.laws)


def _how_broken(game: Game, name: str, plays: HowItPlays) -> str:
    if name != "game_ends" or (_declares(game, name) and not any(row.unfinished for row in plays.rows)):
        return "This law was seen to fail in play."
    limit = counted(game.turn_limit, "turn")
    if stopped := sum(row.unfinished for row in plays.rows):
        played = sum(row.games for row in plays.rows)
        return f"Games do not always end: {stopped:,} of {played:,} were still going after {limit}."
    return f"Games do not always end: one was still going after {limit}."


def warnings_of(game: Game, promises: list[LawStatus]) -> Iterator[str]:
    for law in promises:
        if law.status == BROKEN:
            is_endless = law.name == "game_ends" and not _declares(game, law.name)
            problem = "fails in play, as games do not always end" if is_endless else "fails in play"
            yield (
                f"{game.id}: the law `{law.name}` {problem}, and the rulebook says so. "
                "`rulekit conform` tells why."
            )
        elif law.status == UNMET:
            yield (
                f"{game.id}: no game met the `sometimes` of the law `{law.name}`, "
                "so the rulebook does not promise it."
            )
