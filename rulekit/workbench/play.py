"""The requests of the Play screen.

A game under way is the text of its replay. It comes with the request as `saved`, and goes back as `saved` and
`export`, which the server keeps to itself. All else in a response is what the people at the screen may see.
"""

import json
import secrets
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path

from attrs import evolve, frozen

from rulekit.base.errors import InputError
from rulekit.core.program import Program
from rulekit.engine.bots.seeded import Seat, all_bot_names, bot_name
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import Replay, parse_replay, replay_text
from rulekit.engine.sources import Pick, Race
from rulekit.loader import library
from rulekit.model import logic
from rulekit.pictures.symbols import seat_colour
from rulekit.play.decision import decision_for
from rulekit.play.match import Match
from rulekit.play.numbers import NotOffered, numbers_of
from rulekit.play.players import Given
from rulekit.play.seating import BOT, PERSON, Seating, saved_setting, sitters_from
from rulekit.play.undo import before_turn
from rulekit.view.build import MOST_LISTED, view_of
from rulekit.view.lines import winning_line
from rulekit.view.narrator import replay_of
from rulekit.view.options import options_of
from rulekit.workbench.play_frames import frames, story
from rulekit.workbench.play_prompts import prompt_for
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.tabletop import Tabletop, boards_json

_NAME = Path("The game under way")
_MOST_RULES_CACHED = 4
_ABOUT_A_CHOICE = ("answer", "hint", "unpick")


@frozen
class _Rules:
    """`key` changes when any rule file or table does."""

    key: str
    program: Program


_cached: dict[str, _Rules] = {}
_tabletop = lru_cache(_MOST_RULES_CACHED)(Tabletop)
_match = partial(Match, keys=MOST_LISTED, animates=True)
# The latest game by its saved text, so that a move need not play it again from the start.
_latest: dict[str, tuple[Replay, Match]] = {}


def _rules(request: Request) -> _Rules:
    parts = request.game, request.fields.get("texts"), request.fields.get("stamps", secrets.token_hex())
    key = sha256(json.dumps(parts).encode()).hexdigest()[:16]
    if key not in _cached:
        if len(_cached) >= _MOST_RULES_CACHED:
            _cached.clear()
        _cached[key] = _Rules(key, prepare(request.load(), trace=True))
    return _cached[key]


def _setup(request: Request) -> Json:
    """What holds for every game of these rules."""
    game = request.load()
    sentences = {bot.name: bot.sentence for bot in game.bots}
    return {
        "title": game.title,
        "players": [game.players[0], game.players[-1]],
        "colours": [seat_colour(seat) for seat in range(game.players[-1])],
        "bots": [{"name": name, "sentence": sentences.get(name, "")} for name in all_bot_names(game)],
        "has_race": any(isinstance(found, logic.RaceFor) for found in game.statements()),
        "has_choices": any(isinstance(found, logic.Choose) for found in game.statements()),
        "rules": {r.name: {"sentence": r.sentence, "source": source_json(r.span)} for r in game.rules},
        "art": Tabletop(game).art(),
    }


def _play(request: Request) -> Json:
    """`act` is one of look, new, turn, answer, hint, unpick, race, undo, accept and save.

    An act on another `version` than the saved one is out of date, and counts as a look.
    """
    rules, act = _rules(request), request.get("act", str)
    if act == "new":
        return _respond(rules, _new_game(request, rules))
    if not (text := request.get("saved", str)):
        return {"prompt": {"kind": "none"}}
    saved, match = _latest.pop(text, None) or (_read(text, request.game), None)
    if act == "save":
        return {"export": _text(evolve(saved, extra={"play": saved.extra["play"]}))}
    version = saved.extra["workbench"]["version"]
    act = act if request.fields.get("version") == version else "look"
    if saved.extra["workbench"]["rules"] != rules.key:
        return _under_edited_rules(rules, saved, accepts=act == "accept")
    match = match or _resumed(rules, saved, saved)
    try:
        match = _act(request, match, act)
    except NotOffered as error:
        return _respond(rules, match) | {"remark": str(error)}
    if act not in ("look", "hint"):
        return _respond(rules, match, is_move=True)
    _latest[text] = saved, match
    remark = match.hint(is_typed=False) if act == "hint" and isinstance(match.waiting, Pick) else ""
    return _respond(rules, match, version) | {"remark": remark}


def _act(request: Request, match: Match, act: str) -> Match:
    """The page may have been closed since, so each request says anew whose the screen is."""
    waiting, claimed = match.waiting, request.fields.get("seat")
    match.hide()
    if isinstance(waiting, Pick) and (act in _ABOUT_A_CHOICE or (act, claimed) == ("undo", waiting.seat)):
        match.look(waiting.seat)
    if act == "undo" and (earlier := match.undone()):
        return match.at(earlier)
    if act == "unpick" and isinstance(waiting, Pick) and waiting.several:
        return match.without_item(_place(request, len(waiting.several.chosen)))
    if act == "turn" and (need := match.need()).kind != "pass":
        match.next_turn()
    elif act == "turn" and need.seat == claimed:
        match.look(request.get("seat", int))
    elif act == "answer" and isinstance(waiting, Pick):
        match.give(Given([_answer(request, match.machine, waiting)]))
    elif act == "race" and isinstance(waiting, Race):
        match.give(_in_race(request, match.machine, waiting))
    return match


def _answer(request: Request, machine: Machine, pick: Pick) -> int | None:
    numbers = numbers_of(machine.game, pick)
    if pick.optional and request.fields.get("typed" if numbers else "option") is None:
        return None
    if numbers:
        return numbers.answer(request.get("typed", str))
    options = decision_for(machine, pick).options
    return options[_place(request, len(options))].index


def _place(request: Request, count: int) -> int:
    if not 0 <= (place := request.get("option", int)) < count:
        raise InputError("There is no such option.")
    return place


def _in_race(request: Request, machine: Machine, race: Race) -> Given:
    given = Given(seconds=request.get("milliseconds", int) / 1000)
    if request.fields.get("passes") and race.optional:
        given.passes = True
    elif "seat" in request.fields and (own := race.options.get(seat := request.get("seat", int))):
        # The page answers with a place among these, since the rules' own order might tell what cards are.
        shown = options_of(machine, (seat,), race.choice, own)
        given.press = seat, shown[_place(request, len(own))].index
    return given


def _new_game(request: Request, rules: _Rules) -> Match:
    game, names, bots = rules.program.game, [], []
    seats = request.get("seats", list)
    game.check_players(len(seats))
    for seat in seats:
        match seat:
            case {"bot": str(bot), "speed": int(speed) | float(speed)}:
                names.append(BOT)
                bots.append(Seat(bot_name(game, bot), speed))
            case {"name": str(name)} if name.strip().lower() != BOT:
                names.append(name.strip() or PERSON)
            case _:
                raise InputError(f"Each seat needs a bot, or a person who is not called `{BOT}`.")
    seating = Seating(sitters_from(names, len(seats)), tuple(bots))
    machine = Machine(rules.program, len(seats))
    return _match(machine, seating, secrets.randbits(48), replay_of(machine, ()))


def _read(text: str, game: str) -> Replay:
    with suppress(InputError, KeyError, TypeError, ValueError):
        replay = evolve(parse_replay(text.encode(errors="replace"), _NAME), game=game)
        if saved_setting(replay, _NAME) and {"rules", "version"} <= dict.keys(
            own := replay.extra["workbench"]
        ):
            # Saved games of the first release say here who has had their try in a race.
            replay.extra["play"].setdefault("tried", [*own.get("gone", ())])
            return replay
    raise InputError("The game that was under way cannot be read. Begin a new game.")


def _text(replay: Replay) -> str:
    is_own = replay.game.lower().endswith(library.SUFFIX) and not replay.game.startswith("./")
    return replay_text(evolve(replay, game="./" * is_own + replay.game), Path())


def _resumed(rules: _Rules, saved: Replay, start: Replay) -> Match:
    """A bot that the rules no longer have gives its seat to their usual one."""
    setting = saved_setting(saved, _NAME)
    assert setting
    (seating, seed), known = setting, all_bot_names(rules.program.game)
    bots = tuple(bot if bot.bot in known else evolve(bot, bot=None) for bot in seating.bots)
    return _match(Machine(rules.program, saved.players), evolve(seating, bots=bots), seed, start)


def _under_edited_rules(rules: _Rules, saved: Replay, *, accepts: bool) -> Json:
    """Where they part from the game, the people are asked."""
    fits = saved.players in rules.program.game.players
    turn = retell(Machine(rules.program, saved.players), saved, saved.turns).differs if fits else None
    if not fits or (turn is not None and not accepts):
        return {"version": saved.extra["workbench"]["version"], "prompt": {"kind": "changed", "turn": turn}}
    return _respond(rules, _resumed(rules, saved, saved if turn is None else before_turn(saved, turn)))


def _respond(rules: _Rules, match: Match, version: str = "", *, is_move: bool = False) -> Json:
    """With no `version`, the game has changed. After a move, the page has the boards already."""
    machine, need = match.machine, match.need()
    tabletop = _tabletop(machine.game, match.seating.names)
    asked = match.waiting if need.kind in ("choice", "race") else None
    shown = frames(match, tabletop)
    response: Json = {
        "prompt": prompt_for(match, need),
        "scene": tabletop.scene(view_of(machine, match.viewers, asked)),
        "frames": shown,
        "waits_for_tap": bool(shown) and match.has_showing and (match.is_cut or need.kind == "pass"),
        "story": story(match),
        "can_undo": match.undone() is not None,
        "people": match.seating.people,
        "looking": match.looking,
        "shared_scene": None,
    }
    if need.kind == "end":
        response["winning_line"] = winning_line(machine, view_of(machine, match.viewers))
    if not is_move and any(space.owner is not None for space in machine.game.parts.spaces.values()):
        # Stores and yards have their players' names on them.
        response["boards"] = boards_json(tabletop.theme)
    if match.looking is not None:
        # So that the page can put a hand away at once, and with no server.
        response["shared_scene"] = tabletop.scene(view_of(machine, match.seating.audience))
    scenes = response["scene"], response["shared_scene"], *(frame["scene"] for frame in shown)
    kept = {"version": version} if version else _keep(rules, match)
    return {**response, "cards": tabletop.pictures_in(filter(None, scenes)), **kept}


def _keep(rules: _Rules, match: Match) -> Json:
    replay = match.replay()
    if match.fault:
        # The turn may have been all but endless.
        replay = evolve(replay, steps=before_turn(replay, replay.turns).steps)
    own = {"rules": rules.key, "version": secrets.token_hex(8)}
    replay = evolve(replay, extra={**replay.extra, "workbench": own})
    _latest.clear()
    _latest[text := _text(replay)] = replay, match
    return {"version": own["version"], "saved": text}


HANDLERS: dict[str, Handler] = {"play_setup": _setup, "play": _play}
