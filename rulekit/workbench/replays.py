"""Opens a replay, of the folder or sent by the page, for the stepper."""

from pathlib import Path

from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import Replay, parse_replay
from rulekit.loader import library
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game
from rulekit.play.seating import saved_setting
from rulekit.view.wording import counted
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.step_through import step_through

_LAST_TURNS = 1000


def _replay(request: Request) -> Json:
    """Of a saved match that can go on, nothing is told unless the request `reveals` it."""
    path = Path(request.get("name", str))
    replay = parse_replay(request.get("text", str).encode(errors="replace"), path)
    if "workbench" in replay.extra:
        raise InputError(f"{path} is the match on the Play screen. Save a replay there, and open that.")
    is_over = any(step.kind == "end" for step in replay.steps)
    if "play" in replay.extra and not is_over and request.fields.get("reveals") is not True:
        return {"is_under_way": True}
    game = _game_of(request, path, replay)
    notes = [f"{replay.title}, for {counted(replay.players, 'player')}.", replay.note]
    # Only the opening of a turn that went on and on is saved, so there is no story to compare.
    machine = None if replay.extra.get("cut") else Machine(prepare(game, trace=True), replay.players)
    turn = retell(machine, replay, replay.turns).differs if machine else None
    if turn == 0:
        raise InputError(f"{path} does not fit today's rules. `rulekit replay` tells it as it was saved.")
    if turn:
        notes.append(f"Today's rules play turn {turn:,} differently, so it stops before that.")
        replay = evolve(replay, turns=turn - 1)
    steps = step_through(
        game, replay, _LAST_TURNS, law=str(replay.extra.get("law", "")), names=_names(replay, path)
    )
    if not steps["frames"]:
        raise InputError(f"{path} has no step to show. {' '.join(notes[2:])}".rstrip())
    return {
        "note": " ".join(filter(None, notes)),
        "stepper": steps | {"seen_at": steps["seen_at"] if steps["is_breached"] else None},
        "rules": {r.name: {"sentence": r.sentence, "source": source_json(r.span)} for r in game.rules},
    }


def _game_of(request: Request, path: Path, replay: Replay) -> Game:
    """A rule file is looked for where the replay says, then beside it, then at the top of the folder."""

    def found(part: str) -> str:
        places = (Path(part), path.parent / Path(part).name)
        is_file = part.lower().endswith(library.SUFFIX)
        return str(next(filter(request.sources.is_file, places), Path(part).name)) if is_file else part

    try:
        reference = library.in_order([*map(found, library.parts_of(replay.game))])
        game = load_with_overrides(reference, list(replay.overrides), sources=request.sources)
        game.check_players(replay.players)
    except InputError as error:
        raise InputError(f"{path} cannot be opened without its rules, in this folder. {error}") from None
    return game


def _names(replay: Replay, path: Path) -> tuple[str, ...]:
    setting = saved_setting(replay, path) if "play" in replay.extra else None
    return tuple(setting[0].names) if setting else ()


HANDLERS: dict[str, Handler] = {"replay": _replay}
